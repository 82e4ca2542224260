#pragma once

#include <glib.h>

#include <list>
#include <loopcheck/adapter.hpp>

class GlibAdapter {
 public:
  struct Source {
    GlibAdapter& loop;
    std::unique_ptr<GSource, decltype(&g_source_unref)> handle;
    bool repeats;
    loopcheck::Callback callback;
  };

  // The manual of g_timeout_add_full takes the interval as a guint, and lets other sources delay a
  // timeout. No rule forbids that, so nothing else needs declaring.
  static loopcheck::Contract contract() {
    return {.longest_delay = std::chrono::milliseconds(G_MAXUINT)};
  }

  void run() {
    while (live_sources_ > 0) g_main_context_iteration(context_.get(), TRUE);
  }
  void post(loopcheck::Callback callback) {
    attach(g_idle_source_new(), false, std::move(callback));
  }
  GSource* set_timer(std::chrono::milliseconds delay, loopcheck::Callback callback) {
    return attach(g_timeout_source_new(static_cast<guint>(delay.count())), false,
                  std::move(callback));
  }
  GSource* set_interval(std::chrono::milliseconds period, loopcheck::Callback callback) {
    return attach(g_timeout_source_new(static_cast<guint>(period.count())), true,
                  std::move(callback));
  }
  void cancel_timer(GSource* timer) { g_source_destroy(timer); }

 private:
  GSource* attach(GSource* handle, bool repeats, loopcheck::Callback callback) {
    Source& source = sources_.emplace_back(
        Source{*this, {handle, g_source_unref}, repeats, std::move(callback)});
    g_source_set_callback(
        handle,
        [](gpointer data) -> gboolean {
          static_cast<Source*>(data)->callback();
          return static_cast<Source*>(data)->repeats ? G_SOURCE_CONTINUE : G_SOURCE_REMOVE;
        },
        &source, [](gpointer data) { --static_cast<Source*>(data)->loop.live_sources_; });
    ++live_sources_;
    g_source_attach(handle, context_.get());
    return handle;
  }

  int live_sources_ = 0;
  std::list<Source> sources_;
  std::unique_ptr<GMainContext, decltype(&g_main_context_unref)> context_{g_main_context_new(),
                                                                          g_main_context_unref};
};
