// Offsets count bytes. Reading a layer that was not asked for throws an Error.
#pragma once

#include <vector>

#include "deepnlp/document.h"
#include "deepnlp/layers.h"
#include "deepnlp/multitask.h"
#include "deepnlp/parser.h"
#include "deepnlp/requested.h"
#include "deepnlp/roles.h"

namespace deepnlp {

struct Word {
  std::string_view text;
  size_t start, end;
  Requested<std::string_view> upos, xpos;  ///< Its Universal Dependencies and Penn Treebank tags.
};

struct Proposition {
  Span predicate;
  std::vector<Span> arguments;
};

struct AnnotatedSentence {
  std::string_view text;
  size_t start, end;
  std::vector<Word> tokens = {};
  Requested<std::vector<Span>> chunks = {}, names = {};
  Requested<std::vector<Proposition>> roles = {};
  Requested<Tree> tree = {};
};

/// A tagger, a role labeller and a parser in one file. `deepnlp --english-model` prints the path
/// of the one that comes with the Python package.
class DEEPNLP_API Annotator : public Model {
 public:
  explicit Annotator(const Model& model);

  MultiTaskTagger tagger() const;
  RoleLabeler roles() const;
  Parser parser() const;

  View<const AnnotatedSentence> annotate(std::string_view text, Workspace& workspace,
                                         const Layers& layers = {}) const;
};

}  // namespace deepnlp
