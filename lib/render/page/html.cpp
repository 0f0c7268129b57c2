#include "page/html.h"

#include <fmt/core.h>

namespace normprod {

std::string escaped(std::string_view text) {
  std::string html;
  for (const char letter : text) {
    if (std::string_view("&<>\"'").find(letter) == std::string_view::npos) {
      html += letter;
    } else {
      html += fmt::format("&#{};", static_cast<int>(letter));
    }
  }
  return html;
}

std::string table_html(std::span<const std::string> headings, std::span<const std::string> rows) {
  std::string html = R"(<div class="scrolls" tabindex="0"><table><thead><tr>)";
  for (const std::string& heading : headings) {
    html += fmt::format(R"(<th scope="col">{}</th>)", escaped(heading));
  }
  html += "</tr></thead><tbody>";
  for (const std::string& row : rows) html += "<tr>" + row + "</tr>\n";
  return html + "</tbody></table></div>";
}

std::string data_url(std::string_view media_type, std::string_view bytes) {
  constexpr char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  const auto byte = [&](std::size_t at) {
    return at < bytes.size() ? static_cast<unsigned char>(bytes[at]) : 0U;
  };
  std::string url = fmt::format("data:{};base64,", media_type);
  std::size_t end = url.size();
  url.resize(end + (bytes.size() + 2) / 3 * 4);
  for (std::size_t at = 0; at < bytes.size(); at += 3) {
    const unsigned bits = byte(at) << 16 | byte(at + 1) << 8 | byte(at + 2);
    for (std::size_t k = 0; k < 4; ++k) {
      url[end++] = at + k <= bytes.size() ? digits[bits >> (18 - 6 * k) & 63] : '=';
    }
  }
  return url;
}

}  // namespace normprod
