#include "models/relations/passages.h"

#include <array>

#include "models/submodel.h"
#include "models/tagging/prediction.h"

namespace deepnlp::core {
namespace {

/// Adds the sentence's tokens, none of which crosses the edge of a mention, and finds the mentions
/// among them.
Passages::Places split_sentence(Tokenizer tokenizer, const Mentions& example, Sentences& out) {
  Passages::Places places = {};
  std::array<std::pair<size_t, int64_t*>, 5> cuts = {{{example.first.start, &places.first.begin},
                                                      {example.first.end, &places.first.end},
                                                      {example.second.start, &places.second.begin},
                                                      {example.second.end, &places.second.end},
                                                      {example.text.size(), nullptr}}};
  std::sort(cuts.begin(), cuts.end());
  std::vector<TokenSpan> tokens;
  size_t done = 0;
  for (const auto& [cut, place] : cuts) {
    const std::string_view piece = std::string_view(example.text).substr(done, cut - done);
    find_tokens(tokenizer, piece, tokens);
    for (const TokenSpan& token : tokens) {
      out.add_token(piece.substr(token.begin, token.end - token.begin));
    }
    if (place) *place = out.token_count() - out.offsets().back();
    done = cut;
  }
  out.end_sentence();
  return places;
}

/// Appends the merges of the tree that is left when all other words are dropped, and a spare.
void prune(const BinaryTree& tree, Range kept, std::vector<Merge>& out) {
  constexpr int32_t dropped = -1;
  std::vector<int32_t> stand_ins(tree.nodes(), dropped);
  int32_t next = 0;
  for (int64_t leaf = kept.begin; leaf < kept.end; ++leaf) {
    stand_ins[leaf] = next++;
  }
  for (int32_t k = 0; k + 1 < tree.leaves; ++k) {
    const Merge children = {stand_ins[tree.merges[k].left], stand_ins[tree.merges[k].right]};
    const bool has_both = children.left != dropped && children.right != dropped;
    if (has_both) out.push_back(children);
    stand_ins[tree.leaves + k] = has_both ? next++ : std::max(children.left, children.right);
  }
  out.push_back({});
}

}  // namespace

PassageReader PassageReader::from(const Archive& file) {
  PassageReader reader;
  reader.parser = read_submodel<Parser>(file, "parser", parser_kind);
  while (const auto tagger =
             read_submodel<Tagger>(file, join("tagger.", reader.taggers.size()), tagger_kind)) {
    reader.taggers.push_back(tagger);
  }
  if (file.has_tensor("classes.set_of")) {
    reader.classes = std::make_shared<WordClasses>(file, "classes");
  }
  return reader;
}

void PassageReader::write(ArchiveWriter& file) const {
  write_submodel(file, "parser", parser.get());
  for (size_t index = 0; index < taggers.size(); ++index) {
    write_submodel(file, join("tagger.", index), taggers[index].get());
  }
  if (classes) classes->write(file, "classes");
}

void PassageReader::read(Tokenizer tokenizer, View<const Mentions> examples, int threads,
                         Passages& out) const {
  Sentences sentences;
  std::vector<Passages::Places> places;
  Forest forest;
  for (const Mentions& example : examples) {
    places.push_back(split_sentence(tokenizer, example, sentences));
    if (parser) forest.add(sentences, sentences.size() - 1);
  }
  if (parser) parse_missing(*parser, forest, {0, forest.size()}, threads);
  std::vector<Sentences> tags;
  for (const auto& tagger : taggers) {
    const Tagging found = predict(*tagger, sentences, Tagging::Detail::tags, threads);
    tags.push_back(found.names(tagger->tag_set(), sentences));
  }

  std::string scratch;
  out.words.extra_columns = columns();
  for (int32_t i = 0; i < sentences.size(); ++i) {
    const Range tokens = sentences.tokens_of(i), enclosed = places[i].enclosed();
    const int64_t skipped = std::max<int64_t>(0, enclosed.begin - Passages::words_outside);
    const int64_t end = std::min(tokens.end, tokens.begin + enclosed.end + Passages::words_outside);
    for (int64_t t = tokens.begin + skipped; t < end; ++t) {
      out.words.add_token(sentences.token(t));
      for (const Sentences& column : tags) {
        out.words.add_column(column.token(t));
      }
      if (classes) out.words.add_column(classes->of(sentences.token(t), scratch));
    }
    out.words.end_sentence();
    out.places.push_back(places[i].shifted(-skipped));
    if (!parser) continue;
    out.merge_offsets.push_back(out.merges.size());
    prune(forest.binary_tree(i), enclosed, out.merges);
  }
}

}  // namespace deepnlp::core
