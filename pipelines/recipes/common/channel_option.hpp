#pragma once

#include "kiln/pipelines/recipes/common/surface.hpp"

// `--channel`, which fills channels of a job's input from other files.
namespace kiln {

struct GivenChannel {
  int to = 0;
  std::optional<Path> file;
  std::optional<int> from;
  bool invert = false;
  std::optional<float> fallback;
};

extern const Option<GivenChannel> channel_option;

/// One of r, g, b and a, which count from 0.
Option<int> make_channel_option(std::string name, std::string help, Default usual = Default::first);

void check_channels(const Job& job);

/// A flat image as it is stored. Throws unless it has that channel; gray has R, G and B.
Image read_map_with(Bake& bake, const Path& path, int channel);

/// Whether a file that a job can do without is there, in any letter case.
bool is_present(Bake& bake, const Path& path);

/// The job's input, with the channels that are given.
Image with_channels(Bake& bake, const Image& input, Sampling sampling);

}  // namespace kiln
