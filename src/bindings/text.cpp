#include "bindings/conversions.h"
#include "text/documents.h"
#include "text/fixed_vectors.h"
#include "text/invisible.h"

namespace deepnlp::bindings {
namespace {

py::list split_text(py::handle text, std::string_view options_json) {
  Options options(options_json, tokenizer_options);
  const Tokenizer tokenizer = read_tokenizer(options);
  const std::string_view bytes = utf8(text);
  Documents documents;
  without_gil([&] { documents.add(tokenizer, bytes); });

  const Sentences& sentences = documents.sentences();
  py::list result;
  for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
    py::list tokens;
    for (int64_t t = sentences.tokens_of(sentence).begin; t < sentences.tokens_of(sentence).end;
         ++t) {
      if (t % 1024 == 0) check_signals();
      tokens.append(to_python(sentences.token(t)));
    }
    result.append(tokens);
  }
  return result;
}

py::list fold_words(py::handle words) {
  const StringList given = to_strings(words, "words");
  py::list folded;
  std::string scratch;
  for (int32_t word = 0; word < given.size(); ++word) {
    fold(given[word], scratch);
    folded.append(to_python(scratch));
  }
  return folded;
}

std::shared_ptr<FixedVectors> make_vectors(py::handle words, const Array<float>& values) {
  const StringList keys = to_strings(words, "words");
  if (values.ndim() != 2 || values.shape(0) != keys.size()) {
    reject("vectors needs one row for each word");
  }
  return without_gil(
      [&] { return std::make_shared<FixedVectors>(keys, view(values), values.shape(1)); });
}

}  // namespace

void bind_text(py::module_& module) {
  module.def("tokenize", &split_text);
  module.def("fold", &fold_words);
  module.def("visible_word", [](py::handle word) { return to_python(visible_word(utf8(word))); });
  py::class_<FixedVectors, std::shared_ptr<FixedVectors>>(module, "FixedVectors")
      .def(py::init(&make_vectors));
}

}  // namespace deepnlp::bindings
