#pragma once

#include "models/tagging/scores.h"

namespace deepnlp::core {

/// Counts as the scorer of SemEval-2010 Task 8 does. Name(e1,e2) and Name(e2,e1) are one relation,
/// in which the wrong direction is an error. Only gold relations are listed, and neither Other nor
/// no_relation is one.
TagScores score_relations(const StringList& gold, const StringList& predicted);

/// The mean of each label's F1.
double macro_f1(const TagScores& scores);

}  // namespace deepnlp::core
