#include "kiln/formats/models/pictures/orders.hpp"

#include <map>

#include "kiln/formats/models/pictures/loose_maps.hpp"
#include "kiln/formats/models/pictures/reading.hpp"
#include "kiln/formats/textures/picture_header.hpp"

namespace kiln::pictures {
namespace {

using scene::none;

std::optional<Format> format_of(const scene::Picture& picture) {
  for (const Format format : {Format::png, Format::jpeg, Format::webp, Format::uastc}) {
    if (picture.mime_type == mime_type_of(format)) return format;
  }
  return std::nullopt;
}

class Planner {
 public:
  Planner(const scene::Scene& model, const Settings& settings, const std::set<uint32_t>& broken)
      : model_(model), settings_(settings), broken_(broken) {}

  Orders plan() && {
    result_.materials = model_.materials;
    for (scene::Material& material : result_.materials) {
      std::vector<Mix> mixes = pack_loose_maps(material, broken_, result_.warnings);
      for (size_t i = 0; i < mixes.size(); ++i) ask(material, material.textures[i], mixes[i]);
    }
    for (const auto& [mix, wishes] : wishes_) grant(mix, wishes);
    return std::move(result_);
  }

 private:
  struct Wish {
    Reading reading;
    uint32_t* order;  ///< Where the answer goes.
  };

  void ask(const scene::Material& material, scene::TextureUse& use, Mix mix) {
    const Reading reading = reading_of(material, use);
    if (use.fallback != none && settings_.format == Format::keep) {
      wishes_[{{use.fallback}}].push_back({reading, &use.fallback});
    } else if (use.fallback != none) {
      // A fallback is what the other picture was made from, or nearer to it.
      if (treatment_for(mix) && !broken_.contains(use.fallback)) mix = {{use.fallback}};
      use.fallback = none;
    }
    wishes_[mix].push_back({reading, &use.picture});
  }

  bool is_too_large(const scene::Picture& picture) const {
    if (settings_.max_size == 0) return false;
    const std::optional<PictureHeader> header = read_picture_header(picture.bytes);
    return !header || std::max(header->size.width, header->size.height) > settings_.max_size;
  }

  /// But for its reading. Empty if the picture is to stay as it is.
  std::optional<Treatment> treatment_for(const Mix& mix) {
    const scene::Picture& first = model_.pictures[mix.sources.front()];
    Treatment treatment{.settings = settings_, .picks = mix.picks};
    Format& format = treatment.settings.format;
    if (!mix.picks.empty() || first.mime_type.empty()) {
      if (format == Format::keep) format = Format::png;
      return treatment;
    }
    const std::optional<Format> own = format_of(first);
    // Basis comes with its mips, and partly in a form that Kiln cannot decode.
    const bool suits = format == Format::keep || (format == Format::uastc && own == format);
    if (suits && !is_too_large(first)) return std::nullopt;
    if (format != Format::keep) return treatment;
    if (!own) {
      result_.warnings.push_back(fmt::format(
          "its texture '{}' keeps its size, as Kiln does not write {}; choose a format with "
          "--textures",
          first.name, first.mime_type));
      return std::nullopt;
    }
    format = *own;
    treatment.is_lossless =
        settings_.lossy == 0 &&
        read_picture_header(first.bytes).value_or(PictureHeader()).is_lossless_webp;
    return treatment;
  }

  /// Whether texels will be mixed, which is where wrap modes and alpha tests count.
  bool is_filtered(const Mix& mix) const {
    return settings_.format == Format::uastc || !mix.picks.empty() ||
           is_too_large(model_.pictures[mix.sources.front()]);
  }

  /// One order serves all wishes of a role, unless their masks differ.
  void grant(const Mix& mix, std::vector<Wish> wishes) {
    std::vector<Order>& orders = result_.orders;
    const size_t first = orders.size();
    std::optional<Treatment> treatment = treatment_for(mix);
    if (broken_.contains(mix.sources.front())) treatment.reset();
    const bool filters = treatment && is_filtered(mix);
    // Those that read no alpha can join any other, so they come last.
    std::ranges::stable_partition(
        wishes, [](const Wish& wish) { return (wish.reading.channels & alpha) != 0; });
    for (Wish& wish : wishes) {
      Reading& reading = wish.reading;
      if (!filters) {  // So that more models ask for the same.
        reading = {reading.role, reading.channels, false, 0, {}, reading.shows_texels};
      }
      const auto serves = [&](const Order& order) {
        if (!order.treatment) return true;
        const Reading& other = order.treatment->reading;
        return other.role == reading.role &&
               (other.cutoff == reading.cutoff || (reading.channels & alpha) == 0);
      };
      auto order =
          std::find_if(orders.begin() + static_cast<ptrdiff_t>(first), orders.end(), serves);
      if (order == orders.end()) {
        if (treatment) treatment->reading = reading;
        order = orders.insert(order, {mix.sources, treatment});
      } else if (order->treatment) {
        order->treatment->reading = merged(order->treatment->reading, reading);
      }
      *wish.order = static_cast<uint32_t>(order - orders.begin());
    }
  }

  const scene::Scene& model_;
  const Settings& settings_;
  const std::set<uint32_t>& broken_;
  std::map<Mix, std::vector<Wish>> wishes_;
  Orders result_;
};

}  // namespace

Orders order_pictures(const scene::Scene& model, const Settings& settings,
                      const std::set<uint32_t>& broken) {
  return Planner(model, settings, broken).plan();
}

}  // namespace kiln::pictures
