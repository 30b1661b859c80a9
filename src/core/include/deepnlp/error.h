#pragma once

#include <stdexcept>
#include <string>

#include "deepnlp/export.h"

namespace deepnlp {

enum class ErrorCode {
  invalid_input = 1,  ///< Data or an option that cannot be used.
  file_not_found,     ///< A path that does not exist.
  file_access,        ///< A file that cannot be read or written.
  model_file,         ///< A damaged, foreign or too recent model file.
  diverged,           ///< Training reached a loss or weight that is not finite.
  internal,           ///< A fault in deepnlp itself.
  canceled,           ///< The progress callback asked training to stop.
  device,             ///< A GPU that is missing, out of memory or failing.
};

/// What deepnlp throws. The message names the cause and, where there is one, the remedy.
class DEEPNLP_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace deepnlp
