#pragma once

#include <cstdint>
#include <string_view>

// The numbers of PKWARE's APPNOTE.TXT that reading and writing share.
namespace kiln::archives::zip {

inline constexpr std::string_view local_magic = "PK\3\4";
inline constexpr std::string_view central_magic = "PK\1\2";
inline constexpr std::string_view end_magic = "PK\5\6";

inline constexpr uint16_t stored = 0;
inline constexpr uint16_t deflated = 8;

inline constexpr uint16_t utf8_flag = 1 << 11;

}  // namespace kiln::archives::zip
