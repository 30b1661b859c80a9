#include "models/annotation/annotator.h"

#include "models/submodel.h"
#include "models/tagging/prediction.h"
#include "models/task.h"

namespace deepnlp::core {

Annotator::Annotator(Parts parts) : parts_(std::move(parts)) {
  if (!parts_.tagger || !parts_.roles || !parts_.parser) {
    reject("an annotator needs a tagger, a role labeller and a parser");
  }
  if (parts_.tagger->given_columns() != 0) {
    reject("the tagger reads feature columns, which raw text lacks");
  }
  for (const Task task : {upos, xpos, chunks, names}) {
    const int32_t head = parts_.tagger->tasks().find(task_names[task]);
    if (head == Vocabulary::absent) reject("the tagger has no task named ", task_names[task]);
    heads_[task] = head;
    if (task >= chunks && !tag_set(task).marks_spans()) {
      reject("the tags of the task ", task_names[task], " must mark spans");
    }
  }
  settings_ = "{}";
}

Annotator::Annotator(const Archive& file)
    : Annotator(Parts{read_submodel<MultiTaskTagger>(file, "tagger", multitask_kind),
                      read_submodel<RoleLabeler>(file, "roles", roles_kind),
                      read_submodel<Parser>(file, "parser", parser_kind)}) {
  read(file);
}

void Annotator::write_extras(ArchiveWriter& file) const {
  write_submodel(file, "tagger", parts_.tagger.get());
  write_submodel(file, "roles", parts_.roles.get());
  write_submodel(file, "parser", parts_.parser.get());
}

Annotator::Results Annotator::annotate(const Sentences& sentences, const Layers& layers,
                                       int threads) const {
  const auto& [tagger, roles, parser] = parts_;
  tagger->check(sentences);
  Results results;
  if (layers.tags || layers.chunks || layers.names) {
    std::vector<Tagging::Detail> wanted(tagger->tasks().size(), Tagging::Detail::none);
    if (layers.tags) wanted[heads_[upos]] = wanted[heads_[xpos]] = Tagging::Detail::tags;
    if (layers.chunks) wanted[heads_[chunks]] = Tagging::Detail::confidences;
    if (layers.names) wanted[heads_[names]] = Tagging::Detail::confidences;
    auto found = predict_tasks(*tagger, sentences, wanted, threads);
    for (const Task task : {upos, xpos, chunks, names}) {
      results.taggings[task] = std::move(found[heads_[task]]);
    }
  }
  if (layers.roles) {
    results.frames = label_roles(*roles, sentences, {nullptr, true}, threads);
  }
  if (layers.trees) {
    Forest forest;
    for (int32_t sentence = 0; sentence < sentences.size(); ++sentence) {
      forest.add(sentences, sentence);
    }
    results.trees = parse(*parser, forest, threads);
  }
  return results;
}

const Kind annotator_kind = {
    "annotator",       "Annotator",
    Family::annotator, "Run a tagger, a role labeller and a parser over the same text.",
    session_options,   load_as<Annotator>};

}  // namespace deepnlp::core
