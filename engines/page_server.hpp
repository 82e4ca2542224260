#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

namespace loopcheck::engines {

struct Reply {
  std::string type;
  std::string body;
};

/// HTTP on a free port of 127.0.0.1, for pages that may reach nothing else.
class PageServer {
 public:
  /// Called on a thread for each connection, and may block. Nothing means 404.
  using Handler =
      std::function<std::optional<Reply>(std::string_view path, const std::string& body)>;

  explicit PageServer(Handler handler);
  PageServer(const PageServer&) = delete;
  PageServer& operator=(const PageServer&) = delete;
  /// Waits for the handlers that are running.
  ~PageServer();

  unsigned port() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace loopcheck::engines
