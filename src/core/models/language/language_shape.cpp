#include "models/language/language_shape.h"

#include "models/network.h"
#include "text/corpus.h"

namespace deepnlp::core {

LanguageShape::LanguageShape(Options& options)
    : architecture(options.choice<Architecture>("architecture", "lstm",
                                                {{"feedforward", Architecture::feedforward},
                                                 {"log-bilinear", Architecture::log_bilinear},
                                                 {"recurrent", Architecture::recurrent},
                                                 {"lstm", Architecture::lstm}})),
      output(options.choice<Output>("output", "softmax",
                                    {{"softmax", Output::softmax},
                                     {"shortlist", Output::shortlist},
                                     {"classes", Output::classes},
                                     {"tree", Output::tree},
                                     {"sampled", Output::sampled}})),
      tokenizer(read_tokenizer(options)),
      dim(options.integer("dim", 256, 1, 4096)) {
  if (is_recurrent()) {
    hidden = options.integer("hidden", dim, 1, 8192);
    layers = options.integer("layers", 1, 1, 8);
  } else {
    window = options.integer("window", 6, 1, Corpus::margin);
  }
  if (architecture == Architecture::recurrent) activation = read_activation(options, "tanh");
  if (architecture == Architecture::feedforward) {
    hidden = options.integer("hidden", dim, 1, 8192);
    activation = read_activation(options, "rectifier");
    is_direct = options.flag("direct", false);
  }

  // A tree's vectors belong to its nodes, and not to words.
  if (output != Output::tree) is_tied = options.flag("tied", true);
  if (output == Output::shortlist) shortlist = options.integer("shortlist", 2048, 2, 1 << 24);
  if (output == Output::classes) classes = options.integer("classes", 100, 1, 1 << 16);
}

}  // namespace deepnlp::core
