#pragma once

#include <string>
#include <string_view>

namespace normprod {

/// Safe between tags, and in a quoted attribute.
std::string escaped(std::string_view text);

std::string data_url(std::string_view media_type, std::string_view bytes);

}  // namespace normprod
