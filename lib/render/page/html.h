#pragma once

#include <span>
#include <string>
#include <string_view>

namespace normprod {

/// Safe between tags, and in a quoted attribute.
std::string escaped(std::string_view text);

/// The headings are text, and each row is the HTML of its cells.
std::string table_html(std::span<const std::string> headings, std::span<const std::string> rows);

std::string data_url(std::string_view media_type, std::string_view bytes);

}  // namespace normprod
