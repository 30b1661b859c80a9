#include "models/classification/text_model.h"

#include "base/interruption.h"
#include "models/task.h"

namespace deepnlp::core {

double TextModel::score(const Session& session, AnyData given) const {
  const auto& data = given.as<LabeledTexts>();
  if (data.size() == (is_multilabel() ? data.missing() : data.unlabeled())) {
    reject("there are no examples to score");
  }
  const size_t width = labels().size(), block = std::max<size_t>(64, (1 << 22) / width);
  Agreement agreement;
  LabeledTexts::Part part;
  std::vector<std::string_view> texts;
  std::vector<float> probabilities;
  for (int32_t number = 0; number < data.part_count(); ++number) {
    data.read(number, std::nullopt, labels(), part);
    for (size_t first = 0; first < part.examples.size(); first += block) {
      const View<const LabeledText> examples = {&part.examples[first],
                                                std::min(block, part.examples.size() - first)};
      texts.clear();
      for (const LabeledText& example : examples) {
        texts.push_back(example.text);
      }
      probabilities.resize(texts.size() * width);
      classify(*this, texts, session.threads, probabilities.data());

      for (size_t i = 0; i < examples.size(); ++i) {
        const View<const float> row = {&probabilities[i * width], width};
        const bool is_missing = examples[i].labels.empty() && examples[i].weight == 0;
        if (!is_multilabel()) {
          agreement.add_likeliest(row, examples[i].labels);
        } else if (!is_missing) {
          agreement.add_above(0.5, row, examples[i].labels);
        }
      }
    }
  }
  return agreement.f1();
}

void classify(const TextModel& model, View<const std::string_view> texts, int threads, float* out) {
  interruptible_for(threads, static_cast<int64_t>(texts.size()), 32, [&](Range share, int) {
    model.workspaces().use<TextWorkspace>(model, [&](TextWorkspace& workspace) {
      workspace.classify(texts.slice(share.begin, share.end - share.begin),
                         out + share.begin * model.labels().size());
    });
  });
}

void Agreement::add_likeliest(View<const float> scores, View<const LabelShare> labels) {
  if (labels.empty()) return;
  const auto best = std::max_element(scores.begin(), scores.end()) - scores.begin();
  float of_best = 0, highest = 0;
  for (const auto [label, share] : labels) {
    highest = std::max(highest, share);
    if (label == best) of_best = share;
  }
  right += of_best == highest;
  ++predicted;
  ++given;
}

void Agreement::add_above(double least, View<const float> scores, View<const LabelShare> labels) {
  predicted += std::count_if(scores.begin(), scores.end(), [&](float z) { return z >= least; });
  for (const auto [label, share] : labels) {
    given += share >= 0.5;
    right += share >= 0.5 && label != Vocabulary::absent && scores[label] >= least;
  }
}

}  // namespace deepnlp::core
