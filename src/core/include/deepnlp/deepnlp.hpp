// The whole C++ interface. Text is UTF-8, and a failure is a deepnlp::Error or std::bad_alloc.
#pragma once

#include "deepnlp/acoustic.h"
#include "deepnlp/annotator.h"
#include "deepnlp/encoder.h"
#include "deepnlp/language_model.h"
#include "deepnlp/mlp.h"
#include "deepnlp/multitask.h"
#include "deepnlp/paraphrase.h"
#include "deepnlp/parser.h"
#include "deepnlp/recursive.h"
#include "deepnlp/relations.h"
#include "deepnlp/roles.h"
#include "deepnlp/scenes.h"
#include "deepnlp/tagger.h"
#include "deepnlp/text_classifier.h"
#include "deepnlp/word_embedding.h"
