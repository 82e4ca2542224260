#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "cli/explanation.hpp"
#include "cli/report.hpp"
#include "model/syntax/print.hpp"
#include "model/text.hpp"

namespace loopcheck::cli {
namespace {

class Table {
 public:
  Table(const Explanation& explanation, bool in_colour)
      : explanation_(explanation), trace_(explanation.run.trace), in_colour_(in_colour) {}

  std::string write() && {
    out_ = paint(kBold, fmt::format("{:>4} {:>8}  {:<10}{:<31}{:<30}{}", "step", "ms", "phase",
                                    "ran", "rule", "did"));
    const auto [first, shown] = explanation_.window();
    if (first > 0) out_ += fmt::format("\n({} earlier events are left out)", grouped(first));
    for (std::size_t at = first; at < shown; ++at) add(at);
    out_ += '\n';
    if (shown < trace_.events.size()) {
      out_ += fmt::format("\nThe run is cut here, after {} of its {} events.\n", grouped(shown),
                          grouped(trace_.events.size()));
    }
    if (!freedoms_.empty()) out_ += "\n* A real engine may run something else first:\n" + choices_;
    for (const Rule rule : freedoms_) {
      const RuleInfo& info = info_of(rule);
      out_ += fmt::format("  {}: {}\n", info.id, info.waiver.empty() ? info.summary : info.waiver);
    }
    if (explanation_.parting) add_parting(*explanation_.parting);
    return std::move(out_);
  }

 private:
  static constexpr const char* kBold = "1";
  static constexpr const char* kDim = "2";
  static constexpr const char* kRed = "31";
  static constexpr const char* kGreen = "32";
  static constexpr const char* kYellow = "33";
  static constexpr const char* kBlue = "34";
  static constexpr const char* kMagenta = "35";

  std::string paint(const char* colour, const std::string& text) const {
    return in_colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", colour, text) : text;
  }

  void add(std::size_t at) {
    const Event& event = trace_.events[at];
    switch (event.kind) {
      case EventKind::Begin:
      case EventKind::Resume: return start_row(at);
      case EventKind::Log:
        return add_effect(paint(
            kGreen, "log " + printable(string_literal(to_utf16(trace_.logs[event.subject])))));
      case EventKind::Warn: return add_effect(paint(kRed, printable(trace_.describe(event))));
      case EventKind::Enqueue:
        // A report's row follows at once.
        if (const Source source = trace_.works[event.work].source;
            source == Source::Script || source == Source::Rejection)
          return;
        [[fallthrough]];
      case EventKind::Cancel:
      case EventKind::Refresh:
      case EventKind::Throw: return add_effect(trace_.describe(event));
      default: return;
    }
  }

  void start_row(std::size_t at) {
    const Event& event = trace_.events[at];
    const Work& work = trace_.works[event.work];
    const std::uint32_t line = work.callback_line != 0 ? work.callback_line : work.line;
    const std::string ran = line == 0 || work.source == Source::Script
                                ? work.api
                                : fmt::format("{}, line {}", work.api, line);
    const auto found = explanation_.freedoms.find(at);
    const Freedom* freedom = found == explanation_.freedoms.end() ? nullptr : &found->second;
    out_.erase(out_.find_last_not_of(' ') + 1);
    out_ += fmt::format(
        "\n{:>4}{}{:>8.2f}  {}{}{}", ++rows_, freedom != nullptr ? paint(kYellow, "*") : " ",
        static_cast<double>(event.time) / kMicrosPerMilli,
        paint(is_job(work.source) ? kMagenta : kBlue,
              in_column(explanation_.phase_of(work.source), 10)),
        in_column(ran, 30) + ' ', paint(kDim, in_column(name_of(explanation_.rule_at(at)), 30)));
    effects_ = 0;
    if (freedom == nullptr) return;
    freedoms_.insert(freedom->rule);
    choices_ +=
        printable(fmt::format("  at step {}: {}\n", rows_, fmt::join(freedom->others, ", or ")));
  }

  void add_effect(const std::string& effect) {
    constexpr std::size_t kEffectColumn = 86;
    if (rows_ == 0) return;
    if (effects_++ > 0) out_.append("\n").append(kEffectColumn, ' ');
    out_ += effect;
  }

  void add_parting(const Parting& parting) {
    out_ += fmt::format("\n{}{}.\n",
                        parting.rule ? "FAIL " + describe_rule(*parting.rule) : "INCONCLUSIVE: ",
                        printable(parting.summary));
    if (parting.expected.empty()) return;
    out_ += side_by_side({"expected", parting.expected}, {parting.actual_name, parting.actual},
                         parting.row);
  }

  const Explanation& explanation_;
  const Trace& trace_;
  bool in_colour_;
  std::string out_;
  std::size_t rows_ = 0;
  std::size_t effects_ = 0;
  std::set<Rule> freedoms_;
  std::string choices_;
};

}  // namespace

std::string explanation_as_table(const Explanation& explanation, bool in_colour) {
  return Table(explanation, in_colour).write();
}

}  // namespace loopcheck::cli
