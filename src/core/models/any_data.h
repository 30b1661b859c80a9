#pragma once

#include <typeinfo>

#include "base/error.h"

namespace deepnlp::core {

/// A borrowed data set of any family's type, or none.
class AnyData {
 public:
  AnyData() = default;

  template <class Data>
  AnyData(const Data* data) : data_(data), type_(&typeid(Data)) {}

  explicit operator bool() const { return data_ != nullptr; }

  /// Null if there is none. Data of another type is refused.
  template <class Data>
  const Data* get() const {
    if (data_ && *type_ != typeid(Data)) reject("this kind of model takes another kind of data");
    return static_cast<const Data*>(data_);
  }

  template <class Data>
  const Data& as() const {
    if (!data_) reject("there is no data");
    return *get<Data>();
  }

 private:
  const void* data_ = nullptr;
  const std::type_info* type_ = nullptr;
};

}  // namespace deepnlp::core
