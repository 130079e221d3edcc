#pragma once

#include <functional>
#include <memory>
#include <string>

#include "kiln/formats/archives/archive.hpp"

namespace kiln::archives {

/// The archive that this process last opened under `key`, or else what `open` gives, which may be
/// null. Those that were used longest ago make room. An error in the archive is kept as well, so
/// that a broken one costs its time once.
std::shared_ptr<const Archive> cached_archive(
    const std::string& key, const std::function<std::unique_ptr<Archive>()>& open);

}  // namespace kiln::archives
