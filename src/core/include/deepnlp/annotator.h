// Offsets count bytes. A layer that was not asked for is empty.
#pragma once

#include <optional>

#include "deepnlp/document.h"
#include "deepnlp/layers.h"
#include "deepnlp/multitask.h"
#include "deepnlp/parser.h"
#include "deepnlp/roles.h"

namespace deepnlp {

struct Word {
  std::string_view text;
  size_t start, end;
  std::string_view upos, xpos;  ///< Its Universal Dependencies tag, and its Penn Treebank one.
};

struct Proposition {
  Span predicate;
  std::vector<Span> arguments;
};

struct AnnotatedSentence {
  std::string_view text;
  size_t start, end;
  std::vector<Word> tokens = {};
  std::vector<Span> chunks = {}, names = {};
  std::vector<Proposition> roles = {};
  std::optional<Tree> tree = {};
};

/// A tagger, a role labeller and a parser in one file. `deepnlp --english-model` prints the path
/// of the one that comes with the Python package.
class DEEPNLP_API Annotator : public Model {
 public:
  /// Refuses a model of another kind.
  explicit Annotator(const Model& model);

  MultiTaskTagger tagger() const;
  RoleLabeler roles() const;
  Parser parser() const;

  View<const AnnotatedSentence> annotate(std::string_view text, Workspace& workspace,
                                         const Layers& layers = {}) const;
};

}  // namespace deepnlp
