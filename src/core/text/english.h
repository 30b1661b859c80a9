// What the tokeniser knows of English. It follows the English Web Treebank's conventions.
#pragma once

#include <string_view>

namespace deepnlp::core::english {

/// Whether a full stop after this word belongs to it: "Dr", "e.g", "J".
bool is_abbreviation(std::string_view word);

/// Whether this abbreviation, with its full stop, leads on to a name and so ends no sentence.
bool is_title(std::string_view token);

/// Whether a capitalised word is more likely to open a sentence than to be a name.
bool opens_sentences(std::string_view word);

/// Whether a hyphen after this word stays in the token: "e-mail", "non-profit".
bool is_bound_prefix(std::string_view word);

/// Whether these letters after an apostrophe are a word of their own: "s", "ll".
bool is_clitic(std::string_view letters);

/// Where a word that is really two divides ("do|n't", "can|not", "10|am"); its size if it is one.
size_t split_point(std::string_view word);

/// The same for a word that has only ASCII letters.
size_t split_point_of_letters(std::string_view word);

}  // namespace deepnlp::core::english
