// What lies behind the public classes' opaque pointers, and what their implementations share.
#pragma once

#include <algorithm>
#include <map>

#include "deepnlp/model.h"
#include "deepnlp/options.h"
#include "deepnlp/tree.h"
#include "deepnlp/workspace.h"
#include "models/training.h"
#include "text/documents.h"
#include "text/fixed_vectors.h"
#include "text/word_classes.h"

namespace deepnlp::core {
class Parser;
}

namespace deepnlp::api {

struct OptionsState {
  std::map<std::string, std::string> values;  ///< Each as JSON.
  core::Session session;
  std::shared_ptr<const core::FixedVectors> vectors;
  std::shared_ptr<const core::Parser> parser;
  std::vector<core::StringList> gazetteers;
  std::shared_ptr<const core::WordClasses> clusters;

  /// The values as one object, in the form that models read.
  std::string json() const;
};

struct WorkspaceState {
  struct Entry {
    const core::Model* model;
    std::weak_ptr<const core::Model> owner;  ///< Only read, so that threads share no counter.
    std::unique_ptr<core::Workspace> scratch;
  };

  std::vector<Entry> entries;
};

struct Access {
  template <class Handle>
  static auto& state(Handle& handle) {
    return handle.state_;
  }

  static const std::shared_ptr<const core::Model>& shared(const Model& model) {
    return model.model_;
  }

  static Model wrap(std::shared_ptr<const core::Model> model) { return Model(std::move(model)); }
  static Tree wrap(const core::Tree& tree) { return Tree(tree); }
};

/// The engine's model behind a handle whose kind has been checked.
template <class Concrete>
const Concrete& unwrap(const Model& model) {
  return static_cast<const Concrete&>(*Access::shared(model));
}

/// Returns the model.
const Model& require_kind(const Model& model, std::string_view kind);

/// `what` says which text it is, such as "a token".
std::string_view checked_text(std::string_view text, const char* what);

core::StringList checked_strings(Strings strings, const char* what);

/// Replaces `marked`; see `token_mark`.
inline void mark_tokens(Strings tokens, std::string& marked) {
  marked.clear();
  for (size_t t = 0; t < tokens.size(); ++t) {
    marked.append(1, core::token_mark).append(checked_text(tokens[t], "a token"));
  }
}

/// Makes `out` hold this one sentence.
void read_sentence(Tokens tokens, core::Sentences& out);

std::vector<std::string_view> views_of(const core::StringList& strings);

const std::string& checked_path(const std::string& path);

/// The text, start and end of some tokens of the first document, followed by the other fields.
template <class Item, class... Fields>
Item stretch_of(const core::Documents& documents, core::Range tokens, Fields... fields) {
  const size_t start = documents.position(tokens.begin).begin;
  const size_t end = documents.position(tokens.end - 1).end;
  return {documents.text(0).substr(start, end - start), start, end, fields...};
}

/// What a model can be given besides plain options and vectors.
enum class Takes { nothing, parser, word_lists };

/// Runs the training, and notes in the model what Python needs to describe it.
Model finish(core::Training& training, const Options& options, Takes takes = Takes::nothing);

/// Returns `work(scratch)`, with the workspace's scratch for this model. Running out of
/// memory may leave its caches half written, so it is then dropped.
template <class Scratch, class Work>
auto with_scratch(Workspace& workspace, const Model& model, Work work) {
  auto& state = Access::state(workspace);
  if (!state) state = std::make_unique<WorkspaceState>();
  auto& entries = state->entries;
  const auto is_dead = [](const auto& entry) { return entry.owner.expired(); };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_dead), entries.end());

  const auto& shared = Access::shared(model);
  auto entry = std::find_if(entries.begin(), entries.end(),
                            [&](const auto& candidate) { return candidate.model == shared.get(); });
  if (entry == entries.end()) {
    entry = entries.insert(entry, {shared.get(), shared, std::make_unique<Scratch>(model)});
  }
  try {
    return work(static_cast<Scratch&>(*entry->scratch));
  } catch (const std::bad_alloc&) {
    entries.erase(entry);
    throw;
  }
}

}  // namespace deepnlp::api
