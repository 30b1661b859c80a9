#include "bindings/documents.h"
#include "bindings/registry.h"
#include "models/tagging/prediction.h"
#include "models/tagging/scores.h"
#include "models/tagging/training.h"
#include "models/tagging/whole_texts.h"

namespace deepnlp::bindings {
namespace {

struct PythonTaggerData : TaggerData {
  bool integer_tags;
};

/// Of those that are a deepnlp.WrittenSentence. `words` are all the sentences' own.
WrittenText to_written_text(py::handle sentences, const Sentences& words) {
  WrittenText written;
  if (!PyList_Check(sentences.ptr()) || PyList_GET_SIZE(sentences.ptr()) != words.size())
    return written;
  const py::object type = py::module_::import("deepnlp").attr("WrittenSentence");
  for (int32_t index = 0; index < words.size(); ++index) {
    const py::handle given = PyList_GET_ITEM(sentences.ptr(), index);
    if (PyList_CheckExact(given.ptr()) || !py::isinstance(given, type)) continue;
    const py::str text = given.attr("text");
    const py::tuple multiwords = given.attr("multiword");
    WrittenSentence sentence = {utf8(text)};
    for (auto [t, end] = words.tokens_of(index); t < end; ++t) {
      sentence.words.push_back(words.token(t));
    }
    for (const py::handle token : multiwords) {
      const auto [first, stop, form] = token.cast<std::tuple<size_t, size_t, py::str>>();
      sentence.multiwords.push_back({first, stop, utf8(form)});
    }
    sentence.starts_paragraph = py::bool_(given.attr("starts_paragraph"));
    sentence.has_space_after = py::bool_(given.attr("space_after"));
    written.add(sentence);
  }
  return written;
}

PythonTaggerData data_from_tags(py::handle sentences, py::handle tags) {
  Sentences tokens = to_sentences(sentences);
  Tags converted = to_tags(tags);
  WrittenText written = to_written_text(sentences, tokens);
  return {{{std::move(tokens), std::move(converted.sentences)}, {}, std::move(written)},
          converted.integers > 0};
}

PythonTaggerData data_from_spans(const MarkedTexts& texts) {
  return {{{}, texts}, false};
}

/// Each of `tasks` is a name, sentences and tags.
MultiTaskData to_tasks(const std::vector<std::tuple<py::str, py::object, py::object>>& tasks,
                       py::handle unlabeled) {
  MultiTaskData data;
  for (const auto& [name, sentences, tags] : tasks) {
    try {
      data.task(utf8(name)) = data_from_tags(sentences, tags);
    } catch (const Error& error) {
      reject("task ", utf8(name), ": ", error.what());
    }
  }
  data.unlabeled = to_sentences(unlabeled);
  return data;
}

/// Its index among the distinct tags and what is wrong with it, or None.
py::object stray_tag(py::handle distinct, const std::vector<int64_t>& counts) {
  const StringList tags = to_strings(distinct, "tags");
  if (counts.size() != static_cast<size_t>(tags.size())) reject("each tag needs a count");
  const std::optional<int32_t> stray = find_stray_tag(tags, counts);
  if (!stray) return py::none();
  return py::make_tuple(*stray, describe_stray_tag(tags[*stray]));
}

/// `names` holds the Python object for each of the tag set's names.
py::list list_tags(const TagSet& tag_set, const Sentences& sentences, const Tagging& found,
                   const py::tuple& names) {
  py::list result(sentences.size());
  for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
    const Range tokens = sentences.tokens_of(sentence);
    py::list tags(tokens.end - tokens.begin);
    for (int64_t t = tokens.begin; t < tokens.end; ++t) {
      const py::handle name =
          PyTuple_GET_ITEM(names.ptr(), found.name_at(tag_set, t, tokens.begin));
      PyList_SET_ITEM(tags.ptr(), t - tokens.begin, name.inc_ref().ptr());
    }
    PyList_SET_ITEM(result.ptr(), sentence, tags.release().ptr());
  }
  return result;
}

/// For each task, its tags of every sentence, or None where it has None for `names`.
py::list predict_tags(const Tagger& tagger, py::handle input,
                      const std::vector<std::optional<py::tuple>>& names, int threads) {
  const Sentences sentences = to_sentences(input);
  std::vector<Tagging::Detail> wanted;
  for (int32_t task = 0; task < tagger.tasks().size(); ++task) {
    wanted.push_back(names.at(task) ? Tagging::Detail::tags : Tagging::Detail::none);
  }
  const std::vector<Tagging> found =
      without_gil([&] { return predict_tasks(tagger, sentences, wanted, threads); });
  py::list result;
  for (size_t task = 0; task < found.size(); ++task) {
    const auto& own = names[task];
    result.append(own ? py::object(list_tags(tagger.tag_set(task), sentences, found[task], *own))
                      : py::none());
  }
  return result;
}

/// The named tuples of deepnlp._data.document.
py::list describe_documents(const Tagger& tagger, const Documents& documents,
                            const py::tuple& names, int threads) {
  const Tagging found = without_gil([&] {
    Sentences scratch;
    return predict(tagger, sequences_for(tagger, documents, scratch), Tagging::Detail::confidences,
                   threads);
  });
  const py::module_ types = py::module_::import("deepnlp._data.document");
  const py::object token_type = types.attr("Token"), sentence_type = types.attr("Sentence");
  DocumentBuilder builder(documents);
  const auto describe = [&](int64_t, Range range) {
    py::list tokens;
    for (int64_t t = range.begin; t < range.end; ++t) {
      const py::object name = names[found.name_at(tagger.tag_set(), t, range.begin)];
      tokens.append(builder.word_as(token_type, t, name, found.confidence(t, t + 1)));
    }
    const py::list spans = builder.spans(tagger.tag_set(), found, range);
    return builder.span_as(sentence_type, range, tokens, spans);
  };
  return builder.build(types.attr("Document"), describe,
                       [&](int64_t t) { return joins_sentences(tagger, found, t); });
}

py::list annotate_texts(const Tagger& tagger, py::handle input, const py::tuple& names,
                        int threads) {
  const Documents documents = to_documents(input, tagger.splitter(), threads);
  return describe_documents(tagger, documents, names, threads);
}

py::list annotate_tokens(const Tagger& tagger, py::handle input, const py::tuple& names,
                         int threads) {
  Documents documents;
  documents.assign(to_sentences(input));
  return describe_documents(tagger, documents, names, threads);
}

/// For each text, its sentences as lists of words.
py::list split_texts(const Tagger& tagger, py::handle input, int threads) {
  const Documents documents = to_documents(input, tagger.splitter(), threads);
  py::list all;
  for (int32_t document = 0; document < documents.size(); ++document) {
    py::list sentences;
    for (auto [sentence, stop] = documents.sentences_of(document); sentence < stop; ++sentence) {
      py::list words;
      for (auto [t, end] = documents.sentences().tokens_of(sentence); t < end; ++t) {
        words.append(to_python(documents.word(t)));
      }
      sentences.append(words);
    }
    all.append(sentences);
  }
  return all;
}

py::tuple score(py::handle gold, py::handle predicted, std::optional<bool> by_spans) {
  const Tags wanted = to_tags(gold), found = to_tags(predicted);
  return to_python(
      without_gil([&] { return score_tags(wanted.sentences, found.sentences, by_spans); }));
}

}  // namespace

void bind_tagging(py::module_& module) {
  bind_data<PythonTaggerData, TaggerData>(module, "TaggerData")
      .def(py::init(&data_from_tags))
      .def(py::init(&data_from_spans))
      .def_readonly("integer_tags", &PythonTaggerData::integer_tags);

  bind_data<MultiTaskData>(module, "MultiTaskData").def(py::init(&to_tasks));

  py::class_<TagSet>(module, "TagSet")
      .def_property_readonly("tags",
                             [](const TagSet& self) { return to_python(self.tags().keys()); })
      .def_property_readonly("names", [](const TagSet& self) { return to_python(self.names()); })
      .def_property_readonly("scheme", &TagSet::scheme);

  bind_model<Tagger>(module, "Tagger")
      .def_property_readonly("tasks",
                             [](const Tagger& self) { return to_python(self.tasks().keys()); })
      .def_property_readonly("tag_sets",
                             [](const Tagger& self) {
                               std::vector<TagSet> sets;
                               for (int32_t task = 0; task < self.tasks().size(); ++task) {
                                 sets.push_back(self.tag_set(task));
                               }
                               return sets;
                             })
      .def_property_readonly("extra_columns", &Tagger::given_columns)
      .def("predict", &predict_tags)
      .def("split", &split_texts)
      .def("annotate_texts", &annotate_texts)
      .def("annotate_tokens", &annotate_tokens);

  bind_model<MultiTaskTagger, Tagger>(module, "MultiTaskTagger");

  module.def("score_tags", &score);
  module.def("find_stray_tag", &stray_tag);
}

}  // namespace deepnlp::bindings
