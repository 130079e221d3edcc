#include "kiln/formats/gpu/astc.hpp"

#include <astcenc.h>

#include "kiln/core/error.hpp"
#include "kiln/core/parallel.hpp"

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
          ASTCENC_TYPE_U8, slices};
}

}  // namespace

AstcCodec::AstcCodec(const TaggedFormat& format)
    : threads_(thread_count()), context_(nullptr, astcenc_context_free) {
  const unsigned side = format.format.block_side;
  astcenc_config config{};
  check(astcenc_config_init(format.srgb ? ASTCENC_PRF_LDR_SRGB : ASTCENC_PRF_LDR, side, side, 1,
                            ASTCENC_PRE_FAST, 0, &config));
  astcenc_context* context = nullptr;
  check(allocate(&config, threads_, &context));
  context_.reset(context);
}

void AstcCodec::compress(const Image& image, std::span<uint8_t> blocks) {
  void* texels = const_cast<uint8_t*>(image.row(0));  // astcenc only reads them.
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

}  // namespace kiln
