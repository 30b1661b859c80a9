#include "base/error.h"

#include <locale>
#include <sstream>

namespace deepnlp::core {

std::string join_parts(std::initializer_list<MessagePart> parts) {
  using Kind = MessagePart::Kind;
  std::ostringstream text;
  text.imbue(std::locale::classic());  // The host program's locale might group digits.
  for (const MessagePart& part : parts) {
    if (part.kind == Kind::text) text << part.text;
    if (part.kind == Kind::integer) text << static_cast<int64_t>(part.bits);
    if (part.kind == Kind::natural) text << part.bits;
    if (part.kind == Kind::real) text << part.real;
  }
  return text.str();
}

void fail_with(ErrorCode code, std::initializer_list<MessagePart> parts) {
  throw Error(code, join_parts(parts));
}

}  // namespace deepnlp::core
