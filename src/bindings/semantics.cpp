#include "bindings/conversions.h"
#include "bindings/registry.h"
#include "models/semantics/semantic_parser.h"

namespace deepnlp::bindings {
namespace {

using SenseChoices = std::vector<SemanticParser::Choice>;

/// `labels` has None for a sentence without keys, and otherwise None or a string for each token.
SenseData make_sense_data(const py::list& items, const py::list& labels) {
  SenseData data = {to_sentences(items), {}};
  for (int32_t sentence = 0; sentence < data.sentences.size(); ++sentence) {
    const auto [first, end] = data.sentences.tokens_of(sentence);
    const py::handle own = labels[sentence];
    const bool is_list = py::isinstance<py::list>(own) || py::isinstance<py::tuple>(own);
    if (!own.is_none() && !(is_list && int64_t(py::len(own)) == end - first)) {
      reject("sentence ", sentence, " needs None, or a list of ", end - first, " keys or Nones");
    }
    for (int64_t t = 0; t < end - first; ++t) {
      const py::handle key = is_list ? PySequence_Fast_GET_ITEM(own.ptr(), t) : Py_None;
      if (!key.is_none() && !py::isinstance<py::str>(key)) {
        reject("sentence ", sentence, " has a sense key that is neither a string nor None");
      }
      data.keys.push_back(key.is_none() ? "" : utf8(key));
    }
  }
  return data;
}

std::pair<ClauseAnalysis, SenseChoices> read_senses(const SemanticParser& model,
                                                    const Sentences& sentences,
                                                    const Session& session) {
  Interruptible scope;
  Monitor monitor(session.on_progress);
  ClauseAnalysis analysis(sentences, *model.annotator(), model.inventory(), session.threads,
                          monitor);
  SenseChoices choices = model.choose_senses(analysis, session.threads, monitor);
  return {std::move(analysis), std::move(choices)};
}

py::list predict_senses(const SemanticParser& model, const py::list& items,
                        const Session& session) {
  const Sentences sentences = to_sentences(items);
  const SenseChoices choices = read_senses(model, sentences, session).second;
  py::list all;
  for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
    py::list keys;
    for (auto [t, end] = sentences.tokens_of(sentence); t < end; ++t) {
      const int32_t sense = choices[t].sense;
      keys.append(sense < 0 ? py::object(py::none()) : to_python(model.inventory().keys()[sense]));
    }
    all.append(keys);
  }
  return all;
}

/// For each text or sentence, its clauses; for each of a clause's slots, the fields of a Meaning.
py::list parse_clauses(const SemanticParser& model, const py::list& items, bool are_texts,
                       const Session& session) {
  const Documents documents =
      are_texts ? to_documents(items, model.annotator()->splitter(), session.threads) : Documents();
  const Sentences sentences = are_texts ? documents.sentences() : to_sentences(items);
  const auto found = read_senses(model, sentences, session);
  const SenseInventory& inventory = model.inventory();
  const auto describe = [&](int32_t token, int64_t first) -> py::object {
    if (token == ClauseAnalysis::absent) return py::none();
    std::string_view columns = sentences.token(token);
    const py::str word = to_python(take_column(columns));
    const auto [sense, probability] = found.second[token];
    if (sense == SenseInventory::absent) return py::make_tuple(word, token - first);
    const py::str synset = to_python(inventory.synsets()[inventory.synset_of(sense)]);
    return py::make_tuple(word, token - first, to_python(inventory.keys()[sense]), synset,
                          probability);
  };
  py::list all;
  auto clause = found.first.clauses.begin();
  for (int32_t item = 0; item < int64_t(items.size()); ++item) {
    const auto [first, end] = are_texts ? documents.tokens_of(item) : sentences.tokens_of(item);
    py::list own;
    for (; clause != found.first.clauses.end() && (*clause)[1] < end; ++clause) {
      const auto& [subject, verb, object] = *clause;
      own.append(
          py::make_tuple(describe(subject, first), describe(verb, first), describe(object, first)));
    }
    all.append(own);
  }
  return all;
}

}  // namespace

void bind_semantics(py::module_& module) {
  bind_data<SenseData>(module, "SenseData").def(py::init(&make_sense_data));
  bind_model<SemanticParser>(module, "SemanticParser")
      .def("predict", &predict_senses)
      .def("parse", &parse_clauses)

      .def_property_readonly(
          "keys",
          [](const SemanticParser& self) { return to_python(self.inventory().keys().keys()); })
      .def("answer", [](const SemanticParser& self, const py::list& question, size_t count) {
        const std::array names = {utf8(question[0]), utf8(question[1]), utf8(question[2])};
        return to_pairs(without_gil([&] { return self.answer(names, count); }));
      });
}

}  // namespace deepnlp::bindings
