#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "cli/explanation.hpp"
#include "cli/report.hpp"

namespace loopcheck::cli {
namespace {

constexpr std::string_view kMarkup =
#include "embedded/page.html.inc"
    ;
constexpr std::string_view kStyle =
#include "embedded/page.css.inc"
    ;
constexpr std::string_view kScript =
#include "embedded/panels.js.inc"
#include "embedded/replay.js.inc"
// This one starts the page.
#include "embedded/page.js.inc"
    ;

}  // namespace

std::string explanation_as_page(const Explanation& explanation) {
  // With no "<" in it, no text of the program can end the script element or open a comment.
  std::string data;
  for (const char character :
       page_data(explanation).dump(-1, ' ', false, Json::error_handler_t::replace)) {
    data += character == '<' ? "\\u003c" : std::string(1, character);
  }
  return fmt::format(fmt::runtime(kMarkup), fmt::arg("style", kStyle), fmt::arg("data", data),
                     fmt::arg("script", kScript));
}

}  // namespace loopcheck::cli
