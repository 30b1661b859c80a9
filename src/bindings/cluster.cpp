#include "base/cluster.h"

#include "bindings/conversions.h"

namespace deepnlp::bindings {
namespace {

/// Calls a Python object's `_add_up` and `_gather`. It is borrowed, so that a session can be copied
/// without the GIL.
class PythonCluster final : public Cluster {
 public:
  explicit PythonCluster(py::handle ranks)
      : Cluster(ranks.attr("rank").cast<int>(), ranks.attr("size").cast<int>()), ranks_(ranks) {}

  void add_up(View<float> numbers) override {
    if (numbers.empty()) return;
    const py::gil_scoped_acquire held;
    ranks_.attr("_add_up")(py::memoryview::from_memory(numbers.data(), numbers.bytes()));
  }

  std::vector<std::string> gather(std::string_view own) override {
    const py::gil_scoped_acquire held;
    return ranks_.attr("_gather")(py::bytes(own)).cast<std::vector<std::string>>();
  }

 private:
  py::handle ranks_;
};

}  // namespace

std::shared_ptr<Cluster> to_cluster(py::handle ranks) {
  return ranks.is_none() ? nullptr : std::make_shared<PythonCluster>(ranks);
}

}  // namespace deepnlp::bindings
