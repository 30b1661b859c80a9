#include "api/access.h"
#include "models/load.h"
#include "text/unicode.h"

namespace deepnlp {

std::string_view Model::kind() const {
  return model_->kind().name;
}

const std::string& Model::settings() const {
  return model_->settings();
}

View<const EpochRecord> Model::history() const {
  return model_->history();
}

void Model::save(const std::string& path) const {
  model_->save(api::checked_path(path));
}

std::string Model::to_bytes() const {
  return model_->serialize();
}

Model Model::to_device(const std::string& device) const {
  return api::Access::wrap(core::copy_model(*model_, core::parse_device(device)));
}

Model Model::quantize() const {
  return api::Access::wrap(core::quantize_model(*model_));
}

Model load(const std::string& path) {
  return api::Access::wrap(core::load_file(api::checked_path(path)));
}

Model load_mapped(const std::string& path) {
  return api::Access::wrap(core::load_file(api::checked_path(path), /*is_mapped=*/true));
}

Model load_bytes(const void* data, size_t size) {
  const std::string_view bytes(static_cast<const char*>(data), size);
  return api::Access::wrap(core::load_model(core::copy_bytes(bytes), "the data"));
}

const char* version() noexcept {
  return DEEPNLP_VERSION;
}

Workspace::Workspace() noexcept = default;
Workspace::Workspace(Workspace&&) noexcept = default;
Workspace& Workspace::operator=(Workspace&&) noexcept = default;
Workspace::~Workspace() = default;

namespace api {

const Model& require_kind(const Model& model, const core::Kind& kind) {
  if (&Access::engine(model).kind() == &kind) return model;
  core::reject("this needs a model of the kind '", kind.name, "', not '", model.kind(), "'");
}

const Model& require_family(const Model& model, const core::Kind& usual) {
  return is_of(model, usual.family) ? model : require_kind(model, usual);
}

const std::string& checked_path(const std::string& path) {
  if (path.empty() || path.find('\0') != path.npos) core::reject("a path is empty or holds a NUL");
  return path;
}

std::string_view checked_text(std::string_view text, const char* what) {
  if (!core::is_utf8(text)) core::reject(what, " is not valid UTF-8; convert it first");
  return text;
}

core::StringList checked_strings(Strings strings, const char* what) {
  core::StringList checked;
  for (size_t i = 0; i < strings.size(); ++i) {
    checked.push_back(checked_text(strings[i], what));
  }
  return checked;
}

void read_sentence(Tokens tokens, core::Sentences& out) {
  out.clear();
  for (size_t t = 0; t < tokens.size(); ++t) {
    const InputToken token = tokens[t];
    const auto columns = static_cast<int64_t>(token.size() - 1);
    if (t == 0) out.extra_columns = columns;
    if (columns != out.extra_columns) {
      core::reject("token ", t, " has ", columns, " feature columns, but the first token has ",
                   out.extra_columns);
    }
    out.add_token(checked_text(token[0], "a token"));
    for (size_t column = 1; column < token.size(); ++column) {
      out.add_column(checked_text(token[column], "a feature"));
    }
  }
  out.end_sentence();
}

}  // namespace api
}  // namespace deepnlp
