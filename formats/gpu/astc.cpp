#include "kiln/formats/gpu/astc.hpp"

#include <astcenc.h>

#include <algorithm>

#include "kiln/core/error.hpp"
#include "kiln/core/parallel.hpp"
#include "kiln/core/small_floats.hpp"

namespace kiln {
namespace {

constexpr astcenc_swizzle identity{ASTCENC_SWZ_R, ASTCENC_SWZ_G, ASTCENC_SWZ_B, ASTCENC_SWZ_A};

void check(astcenc_error status) {
  if (status != ASTCENC_SUCCESS) {
    fail(ErrorKind::internal, "astcenc failed: {}", astcenc_get_error_string(status));
  }
}

/// astcenc has no version macro, and from 5.4 on it also takes a context to share tables with.
astcenc_error allocate(const astcenc_config* config, unsigned threads, auto** context) {
  if constexpr (requires { astcenc_context_alloc(config, threads, context); }) {
    return astcenc_context_alloc(config, threads, context);
  } else {
    return astcenc_context_alloc(config, threads, context, nullptr);
  }
}

astcenc_image describe(const Image& image, void** slices) {
  return {static_cast<unsigned>(image.width()), static_cast<unsigned>(image.height()), 1,
          image.layout().sample == Sample::f32 ? ASTCENC_TYPE_F32 : ASTCENC_TYPE_U8, slices};
}

astcenc_profile profile_of(const TaggedFormat& tagged) {
  if (tagged.format.is_float()) return ASTCENC_PRF_HDR_RGB_LDR_A;
  return tagged.srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR;
}

/// "medium" costs four times as much as "fast" in 8 bits, but less than twice as much in HDR.
float preset_for(Quality quality, bool hdr) {
  if (quality == Quality::best) return ASTCENC_PRE_THOROUGH;
  if (quality == Quality::fast) return hdr ? ASTCENC_PRE_FAST : ASTCENC_PRE_FASTEST;
  return hdr ? ASTCENC_PRE_MEDIUM : ASTCENC_PRE_FAST;
}

/// astcenc stores the colour of a solid block as it comes, be it negative or infinite.
Image within_range(Image light) {
  for (float& value : std::span(light.row<float>(0), 4 * light.texel_count())) {
    value = value > 0 ? std::min(value, max_half) : 0;
  }
  return light;
}

}  // namespace

AstcCodec::AstcCodec(const TaggedFormat& format, Quality quality)
    : threads_(thread_count()), context_(nullptr, astcenc_context_free) {
  const unsigned side = format.format.block_side;
  astcenc_config config{};
  check(astcenc_config_init(profile_of(format), side, format.format.block_height(), 1,
                            preset_for(quality, format.format.is_float()), 0, &config));
  astcenc_context* context = nullptr;
  check(allocate(&config, threads_, &context));
  context_.reset(context);
}

void AstcCodec::compress(const Image& image, std::span<uint8_t> blocks) {
  const bool hdr = image.layout().sample == Sample::f32;
  const Image clamped = hdr ? within_range(image) : Image();
  void* texels = const_cast<uint8_t*>((hdr ? clamped : image).row(0));  // astcenc only reads them.
  astcenc_image source = describe(image, &texels);
  parallel_for(threads_, [&](size_t thread) {
    check(astcenc_compress_image(context_.get(), &source, &identity, blocks.data(), blocks.size(),
                                 static_cast<unsigned>(thread)));
  });
  check(astcenc_compress_reset(context_.get()));
}

void AstcCodec::decompress(ByteView blocks, Image& image) {
  void* texels = image.row(0);
  astcenc_image target = describe(image, &texels);
  check(astcenc_decompress_image(context_.get(), blocks.data(), blocks.size(), &target, &identity,
                                 0));
  check(astcenc_decompress_reset(context_.get()));
}

bool AstcCodec::has_hdr_block(ByteView blocks) {
  for (size_t at = 0; at < blocks.size(); at += 16) {
    // astcenc does not tell the range of a solid block. Its header does, in the tenth bit.
    if (blocks[at] == 0xFC && (blocks[at + 1] & 3) == 3) return true;
    astcenc_block_info info{};
    check(astcenc_get_block_info(context_.get(), &blocks[at], &info));
    if (info.is_hdr_block) return true;
  }
  return false;
}

}  // namespace kiln
