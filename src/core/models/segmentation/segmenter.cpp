#include "models/segmentation/segmenter.h"

namespace deepnlp::core {
namespace {

constexpr size_t filter_bits = 1 << 19;

Segmenter::Inventory saved_segmenter_inventory(const Archive& file) {
  Segmenter::Inventory known = {{AtomFeatures::features, /*separate_words=*/false, file},
                                {Rewrites::Purpose::multiwords, file, "multiwords"},
                                file.vector<AtomFeatures::TokenHash>("tokens"),
                                file.get("tokens_hold_spaces") == "true"};
  if (known.multiwords.script_count() == 0 ||
      !std::is_sorted(known.tokens.begin(), known.tokens.end())) {
    reject("its segmenter's tokens are inconsistent");
  }
  return known;
}

Segmenter::Shape saved_segmenter_shape(const Archive& file) {
  Options settings(file.get("settings"), segmenter_kind.options);
  return Segmenter::Shape(settings);
}

}  // namespace

Segmenter::Shape::Shape(Options& options)
    : dim(options.integer("dim")),
      hidden(options.integer("hidden")),
      recurrent(options),
      by_character(options.flag("by_character")) {}

Segmenter::Segmenter(const Shape& shape, Inventory known)
    : shape_(shape),
      multiwords_(std::move(known.multiwords)),
      tokens_(std::move(known.tokens)),
      token_filter_(filter_bits),
      tokens_hold_spaces_(known.tokens_hold_spaces),
      encoder_(parameters_, std::move(known.lexicon), {shape.dim, 0, /*initial_radius=*/0.1}),
      hidden_(add_floors()),
      boundaries_(parameters_, "boundaries", shape.hidden, 3),
      multiword_head_(parameters_, "multiwords.output", shape.hidden, multiwords_.script_count()) {
  for (const AtomFeatures::TokenHash token : tokens_) {
    token_filter_[token % filter_bits] = true;
  }
}

Segmenter::Segmenter(const Archive& file)
    : Segmenter(saved_segmenter_shape(file), saved_segmenter_inventory(file)) {
  read(file, Int8Products::layers);
}

Floor Segmenter::add_floors() {
  const bool has_lstm = shape_.recurrent.width > 0;
  Floor floor = encoder_.add_window({has_lstm ? 3 : 5});
  if (has_lstm) {
    const Floor states = encoder_.add_bilstm(SequenceEncoder::word_floor, shape_.recurrent);
    floor = encoder_.add_concatenation(states, floor);
  }
  return encoder_.add_layer(floor, "hidden", shape_.hidden, Function::rectifier);
}

bool Segmenter::knows(AtomFeatures::TokenHash token) const {
  return token_filter_[token % filter_bits] &&
         std::binary_search(tokens_.begin(), tokens_.end(), token);
}

Segmenter::Inventory Segmenter::inventory() const {
  return {encoder_.lexicon(), multiwords_, tokens_, tokens_hold_spaces_};
}

void Segmenter::write_extras(ArchiveWriter& file) const {
  encoder_.lexicon().write(file);
  multiwords_.write(file, "multiwords");
  file.add<AtomFeatures::TokenHash>("tokens", tokens_);
  file.set("tokens_hold_spaces", tokens_hold_spaces_ ? "true" : "false");
}

}  // namespace deepnlp::core
