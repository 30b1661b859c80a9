// What lies behind the public classes' opaque pointers, and what their implementations share.
#pragma once

#include <algorithm>
#include <map>

#include "deepnlp/model.h"
#include "deepnlp/tree.h"
#include "models/task.h"
#include "text/documents.h"
#include "text/folded_words.h"

namespace deepnlp::api {

struct OptionsState {
  std::map<std::string, std::string> values;  ///< Each as JSON.
  std::string kind;                           ///< Empty for the usual one.
  core::Session session;
  core::Resources resources;

  /// The values as one object, in the form that models read.
  std::string json() const;
};

struct WorkspaceState {
  struct Entry {
    const core::Model* model;
    std::weak_ptr<const core::Model> owner;  ///< Only read, so that threads share no counter.
    std::shared_ptr<void> scratch;           ///< Of the one class that serves the model's family.
  };

  std::vector<Entry> entries;
};

struct Access {
  template <class Handle>
  static auto& state(Handle& handle) {
    return handle.state_;
  }

  static const core::Model& engine(const Model& model) { return *model.model_; }

  /// It owns the model even if the handle only borrows it, as those of the C interface do.
  template <class Concrete = core::Model>
  static std::shared_ptr<const Concrete> shared(const Model& model) {
    return std::static_pointer_cast<const Concrete>(model.model_->shared_from_this());
  }

  static Model wrap(std::shared_ptr<const core::Model> model) { return Model(std::move(model)); }
  static Tree wrap(const core::Tree& tree) { return Tree(tree); }
};

/// The engine's model behind a handle whose kind has been checked.
template <class Concrete>
const Concrete& unwrap(const Model& model) {
  return static_cast<const Concrete&>(Access::engine(model));
}

/// These return the model, if it is of this kind, or of any kind of its family.
const Model& require_kind(const Model& model, const core::Kind& kind);
const Model& require_family(const Model& model, const core::Kind& usual);

inline bool is_of(const Model& model, core::Family family) {
  return Access::engine(model).kind().family == family;
}

inline std::vector<std::string_view> label_names(const Model& model) {
  return Access::engine(model).label_names();
}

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

const std::string& checked_path(const std::string& path);

/// The text, start and end of some tokens of the first document, followed by the other fields.
template <class Item, class... Fields>
Item span_as(const core::Documents& documents, core::Range tokens, Fields... fields) {
  const size_t start = documents.position(tokens.begin).begin;
  const size_t end = documents.position(tokens.end - 1).end;
  return {documents.text(0).substr(start, end - start), start, end, fields...};
}

/// The same for one word. In a multi-word token, it need not be the text at its offsets.
template <class Item, class... Fields>
Item word_as(const core::Documents& documents, int64_t t, Fields... fields) {
  Item item = span_as<Item>(documents, {t, t + 1}, fields...);
  if (item.text != documents.word(t)) item.text = documents.word(t);
  return item;
}

/// Returns `work(scratch)`, with the workspace's scratch for this model. Running out of
/// memory may leave its caches half written, so it is then dropped.
template <class Scratch, class Work>
auto with_scratch(Workspace& workspace, const Model& model, Work work) {
  auto& state = Access::state(workspace);
  if (!state) state = std::make_unique<WorkspaceState>();
  auto& entries = state->entries;
  const auto is_dead = [](const auto& entry) { return entry.owner.expired(); };
  entries.erase(std::remove_if(entries.begin(), entries.end(), is_dead), entries.end());

  const core::Model* engine = &Access::engine(model);
  auto entry = std::find_if(entries.begin(), entries.end(),
                            [&](const auto& candidate) { return candidate.model == engine; });
  if (entry == entries.end()) {
    entry =
        entries.insert(entry, {engine, engine->weak_from_this(), std::make_shared<Scratch>(model)});
  }
  try {
    return work(*static_cast<Scratch*>(entry->scratch.get()));
  } catch (const std::bad_alloc&) {
    entries.erase(entry);
    throw;
  }
}

}  // namespace deepnlp::api
