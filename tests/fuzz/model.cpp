// Any bytes are refused with an Error, or are a model that predicts and saves.
#include "../native/any_model.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    const deepnlp::Model model = deepnlp::load_bytes(data, size);
    deepnlp::Workspace workspace;
    deepnlp::testing::predict_with_any(model, workspace);
    model.to_bytes();
  } catch (const deepnlp::Error&) {
  } catch (const std::bad_alloc&) {
  }
  return 0;
}
