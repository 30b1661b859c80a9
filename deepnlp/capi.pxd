# The C interface, for `from deepnlp.capi cimport ...`. deepnlp/deepnlp.h documents it.

from libc.stdint cimport int32_t, int64_t

cdef extern from "deepnlp/deepnlp.h" nogil:
    ctypedef enum deepnlp_status:
        DEEPNLP_OK
        DEEPNLP_INVALID_INPUT
        DEEPNLP_FILE_NOT_FOUND
        DEEPNLP_FILE_ACCESS
        DEEPNLP_MODEL_FILE
        DEEPNLP_DIVERGED
        DEEPNLP_INTERNAL
        DEEPNLP_CANCELED
        DEEPNLP_DEVICE
        DEEPNLP_OUT_OF_MEMORY

    const char* deepnlp_last_error()
    const char* deepnlp_version()

    ctypedef struct deepnlp_text:
        const char* data
        size_t size

    # Models of any kind

    ctypedef struct deepnlp_model:
        pass

    deepnlp_status deepnlp_load(const char* path, deepnlp_model** model)
    deepnlp_status deepnlp_load_mapped(const char* path, deepnlp_model** model)
    deepnlp_status deepnlp_load_bytes(const void* data, size_t size, deepnlp_model** model)
    deepnlp_status deepnlp_save(const deepnlp_model* model, const char* path)
    deepnlp_status deepnlp_quantize(const deepnlp_model* model, deepnlp_model** copy)
    deepnlp_status deepnlp_to_device(
        const deepnlp_model* model, const char* device, deepnlp_model** copy)
    deepnlp_status deepnlp_to_bytes(const deepnlp_model* model, void** data, size_t* size)
    void deepnlp_bytes_free(void* data)
    deepnlp_status deepnlp_model_kind(const deepnlp_model* model, const char** kind)
    deepnlp_status deepnlp_model_settings(const deepnlp_model* model, const char** json)
    deepnlp_status deepnlp_model_labels(
        const deepnlp_model* model, const deepnlp_text** labels, size_t* count)
    void deepnlp_model_free(deepnlp_model* model)

    # Workspaces

    ctypedef struct deepnlp_workspace:
        pass

    deepnlp_status deepnlp_workspace_new(deepnlp_workspace** workspace)
    void deepnlp_workspace_free(deepnlp_workspace* workspace)

    # Training options

    ctypedef struct deepnlp_options:
        pass

    ctypedef struct deepnlp_progress:
        double epochs_done
        int64_t epochs
        double loss
        double score

    ctypedef int (*deepnlp_progress_callback)(
        const deepnlp_progress* progress, void* context) noexcept
    ctypedef void (*deepnlp_warning_callback)(const char* message, void* context) noexcept

    deepnlp_status deepnlp_options_new(deepnlp_options** options)
    deepnlp_status deepnlp_options_set(
        deepnlp_options* options, const char* name, const char* value)
    deepnlp_status deepnlp_options_set_checkpoint(deepnlp_options* options, const char* path)
    deepnlp_status deepnlp_options_set_vectors(
        deepnlp_options* options, const deepnlp_text* words, size_t count, const float* values,
        size_t dim)
    deepnlp_status deepnlp_options_on_progress(
        deepnlp_options* options, deepnlp_progress_callback callback, void* context)
    deepnlp_status deepnlp_options_on_warning(
        deepnlp_options* options, deepnlp_warning_callback callback, void* context)
    void deepnlp_options_free(deepnlp_options* options)

    # Tagger

    ctypedef struct deepnlp_tokens:
        const deepnlp_text* fields
        size_t count
        size_t extra_columns

    ctypedef struct deepnlp_labeled_span:
        size_t start, end
        deepnlp_text label

    ctypedef struct deepnlp_annotation:
        deepnlp_text text
        size_t start, end
        deepnlp_text label
        float confidence

    ctypedef struct deepnlp_sentence:
        deepnlp_text text
        size_t start, end
        const deepnlp_annotation* tokens
        size_t token_count
        const deepnlp_annotation* spans
        size_t span_count

    ctypedef struct deepnlp_document:
        deepnlp_text text
        const deepnlp_sentence* sentences
        size_t sentence_count
        const deepnlp_annotation* tokens
        size_t token_count
        const deepnlp_annotation* spans
        size_t span_count

    ctypedef struct deepnlp_tagger_data:
        pass

    deepnlp_status deepnlp_tagger_data_new(deepnlp_tagger_data** data)
    deepnlp_status deepnlp_tagger_data_add(
        deepnlp_tagger_data* data, deepnlp_tokens tokens, const deepnlp_text* tags)
    deepnlp_status deepnlp_tagger_data_add_text(
        deepnlp_tagger_data* data, deepnlp_text text, const deepnlp_labeled_span* spans,
        size_t count)
    void deepnlp_tagger_data_free(deepnlp_tagger_data* data)

    deepnlp_status deepnlp_tagger_fit(
        const deepnlp_tagger_data* data, const deepnlp_options* options,
        const deepnlp_tagger_data* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_tagger_predict(
        const deepnlp_model* model, deepnlp_tokens tokens, deepnlp_workspace* workspace,
        deepnlp_text* tags)
    deepnlp_status deepnlp_tagger_annotate(
        const deepnlp_model* model, deepnlp_text text, deepnlp_workspace* workspace,
        const deepnlp_document** document)
    deepnlp_status deepnlp_tagger_annotate_tokens(
        const deepnlp_model* model, deepnlp_tokens tokens, deepnlp_workspace* workspace,
        const deepnlp_document** document)

    deepnlp_status deepnlp_options_add_gazetteer(
        deepnlp_options* options, const deepnlp_text* names, size_t count)
    deepnlp_status deepnlp_options_set_clusters(
        deepnlp_options* options, const deepnlp_text* words, const deepnlp_text* clusters,
        size_t count)

    # MultiTaskTagger

    ctypedef struct deepnlp_multitask_data

    deepnlp_status deepnlp_multitask_data_new(deepnlp_multitask_data** data)
    deepnlp_status deepnlp_multitask_data_add(
        deepnlp_multitask_data* data, const char* task, deepnlp_tokens tokens,
        const deepnlp_text* tags)
    deepnlp_status deepnlp_multitask_data_add_unlabeled(
        deepnlp_multitask_data* data, deepnlp_tokens tokens)
    void deepnlp_multitask_data_free(deepnlp_multitask_data* data)

    deepnlp_status deepnlp_multitask_fit(
        const deepnlp_multitask_data* data, const deepnlp_options* options,
        const deepnlp_multitask_data* validation, const deepnlp_model* earlier,
        deepnlp_model** model)

    deepnlp_status deepnlp_multitask_predict(
        const deepnlp_model* model, deepnlp_tokens tokens, deepnlp_workspace* workspace,
        deepnlp_text* tags)

    # RoleLabeler

    ctypedef struct deepnlp_argument:
        size_t start, end
        deepnlp_text label
        float confidence

    ctypedef struct deepnlp_frame:
        size_t predicate
        const deepnlp_argument* arguments
        size_t argument_count
        float confidence

    ctypedef struct deepnlp_framed_sentence:
        const deepnlp_text* words
        size_t word_count
        const deepnlp_frame* frames
        size_t frame_count

    ctypedef struct deepnlp_framed_sentences:
        const deepnlp_framed_sentence* sentences
        size_t count

    deepnlp_status deepnlp_roles_fit(
        const deepnlp_framed_sentences* data, const deepnlp_options* options,
        const deepnlp_framed_sentences* validation, const deepnlp_model* earlier,
        deepnlp_model** model)

    deepnlp_status deepnlp_roles_predict(
        const deepnlp_model* model, const deepnlp_text* words, size_t word_count,
        const size_t* predicates, size_t predicate_count, deepnlp_workspace* workspace,
        const deepnlp_frame** frames, size_t* frame_count)

    # Annotator

    ctypedef enum deepnlp_layer:
        DEEPNLP_TAGS
        DEEPNLP_CHUNKS
        DEEPNLP_NAMES
        DEEPNLP_ROLES
        DEEPNLP_TREES
        DEEPNLP_ALL_LAYERS

    ctypedef struct deepnlp_word:
        deepnlp_text text
        size_t start, end
        deepnlp_text upos, xpos

    ctypedef struct deepnlp_proposition:
        deepnlp_annotation predicate
        const deepnlp_annotation* arguments
        size_t argument_count

    ctypedef struct deepnlp_annotated_sentence:
        deepnlp_text text
        size_t start, end
        const deepnlp_word* tokens
        size_t token_count
        const deepnlp_annotation* chunks
        size_t chunk_count
        const deepnlp_annotation* names
        size_t name_count
        const deepnlp_proposition* roles
        size_t role_count
        deepnlp_text tree

    deepnlp_status deepnlp_annotate(
        const deepnlp_model* model, deepnlp_text text, unsigned layers,
        deepnlp_workspace* workspace, const deepnlp_annotated_sentence** sentences, size_t* count)
    deepnlp_status deepnlp_sentence_require(
        const deepnlp_annotated_sentence* sentence, unsigned layers)

    # MLPClassifier

    ctypedef struct deepnlp_rows:
        const float* values
        size_t count, cols
        const int32_t* columns
        const int32_t* offsets

    ctypedef struct deepnlp_mlp_data:
        deepnlp_rows rows
        const deepnlp_text* labels

    deepnlp_status deepnlp_mlp_fit(
        const deepnlp_mlp_data* data, const deepnlp_options* options,
        const deepnlp_mlp_data* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_mlp_predict(
        const deepnlp_model* model, deepnlp_rows rows, deepnlp_workspace* workspace,
        deepnlp_text* labels)
    deepnlp_status deepnlp_mlp_predict_proba(
        const deepnlp_model* model, deepnlp_rows rows, deepnlp_workspace* workspace,
        float* probabilities)

    # Encoder

    deepnlp_status deepnlp_encoder_fit(
        const char* kind, deepnlp_rows rows, const deepnlp_options* options,
        const deepnlp_rows* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_encoder_transform(
        const deepnlp_model* model, deepnlp_rows rows, deepnlp_workspace* workspace,
        const float** codes, size_t* components)
    deepnlp_status deepnlp_encoder_reconstruct(
        const deepnlp_model* model, deepnlp_rows rows, deepnlp_workspace* workspace,
        const float** values)

    # AcousticModel

    ctypedef struct deepnlp_utterance:
        deepnlp_rows frames
        const deepnlp_text* units
        size_t unit_count

    ctypedef struct deepnlp_speech:
        const deepnlp_utterance* utterances
        size_t count

    deepnlp_status deepnlp_acoustic_fit(
        const deepnlp_speech* data, const deepnlp_options* options,
        const deepnlp_speech* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_acoustic_predict(
        const deepnlp_model* model, deepnlp_rows frames, deepnlp_workspace* workspace,
        const deepnlp_text** units, size_t* count)

    # TreeClassifier and RecursiveAutoencoder

    ctypedef struct deepnlp_weighted_label:
        deepnlp_text label
        double weight

    ctypedef struct deepnlp_phrase:
        size_t start, end
        int32_t left, right
        deepnlp_text label
        const float* probabilities
        const float* vector
        size_t vector_size

    ctypedef struct deepnlp_phrase_tree:
        const deepnlp_text* words
        size_t word_count
        const deepnlp_phrase* phrases
        size_t phrase_count
        deepnlp_text label
        const float* probabilities
        const float* vector
        size_t vector_size

    ctypedef struct deepnlp_phrase_data:
        pass

    deepnlp_status deepnlp_phrase_data_new(deepnlp_phrase_data** data)
    deepnlp_status deepnlp_phrase_data_add_labeled_tree(
        deepnlp_phrase_data* data, deepnlp_text brackets)
    deepnlp_status deepnlp_phrase_data_add_tree(
        deepnlp_phrase_data* data, deepnlp_text brackets, const deepnlp_weighted_label* labels,
        size_t count)
    deepnlp_status deepnlp_phrase_data_add_text(
        deepnlp_phrase_data* data, deepnlp_text text, const deepnlp_weighted_label* labels,
        size_t count)
    deepnlp_status deepnlp_phrase_data_add_tokens(
        deepnlp_phrase_data* data, const deepnlp_text* words, size_t word_count,
        const deepnlp_weighted_label* labels, size_t count)
    void deepnlp_phrase_data_free(deepnlp_phrase_data* data)

    deepnlp_status deepnlp_trees_fit(
        const deepnlp_phrase_data* data, const deepnlp_options* options,
        const deepnlp_phrase_data* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_rae_fit(
        const deepnlp_phrase_data* data, const deepnlp_options* options,
        const deepnlp_phrase_data* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_annotate_tree(
        const deepnlp_model* model, deepnlp_text brackets, deepnlp_workspace* workspace,
        const deepnlp_phrase_tree** result)
    deepnlp_status deepnlp_annotate_tree_of_text(
        const deepnlp_model* model, deepnlp_text text, deepnlp_workspace* workspace,
        const deepnlp_phrase_tree** result)
    deepnlp_status deepnlp_annotate_tree_of_tokens(
        const deepnlp_model* model, const deepnlp_text* words, size_t count,
        deepnlp_workspace* workspace, const deepnlp_phrase_tree** result)

    # Parser

    ctypedef struct deepnlp_constituent:
        size_t start, end
        int32_t parent
        deepnlp_text label

    ctypedef struct deepnlp_parse:
        deepnlp_text brackets
        const deepnlp_text* words
        size_t word_count
        const deepnlp_constituent* constituents
        size_t constituent_count
        int fell_back

    deepnlp_status deepnlp_parser_fit(
        deepnlp_text treebank, const deepnlp_options* options, const deepnlp_text* validation,
        const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_options_set_parser(
        deepnlp_options* options, const deepnlp_model* parser)
    deepnlp_status deepnlp_parser_parse(
        const deepnlp_model* model, deepnlp_text text, deepnlp_workspace* workspace,
        const deepnlp_parse** result)
    deepnlp_status deepnlp_parser_parse_tokens(
        const deepnlp_model* model, const deepnlp_text* words, size_t count,
        deepnlp_workspace* workspace, const deepnlp_parse** result)

    # ParaphraseDetector, RelationClassifier and SceneParser

    ctypedef struct deepnlp_prediction:
        deepnlp_text label
        const float* probabilities

    ctypedef struct deepnlp_sentence_pair:
        deepnlp_text first, second
        deepnlp_text label

    ctypedef struct deepnlp_sentence_pairs:
        const deepnlp_sentence_pair* pairs
        size_t count

    deepnlp_status deepnlp_paraphrase_fit(
        const deepnlp_sentence_pairs* data, const deepnlp_options* options,
        const deepnlp_sentence_pairs* validation, const deepnlp_model* earlier,
        deepnlp_model** model)
    deepnlp_status deepnlp_paraphrase_predict(
        const deepnlp_model* model, deepnlp_text first, deepnlp_text second,
        deepnlp_workspace* workspace, deepnlp_prediction* result)

    ctypedef struct deepnlp_mentions:
        deepnlp_text text
        size_t first_start, first_end, second_start, second_end

    ctypedef struct deepnlp_relations:
        const deepnlp_mentions* mentions
        const deepnlp_text* labels
        size_t count

    deepnlp_status deepnlp_relations_fit(
        const deepnlp_relations* data, const deepnlp_options* options,
        const deepnlp_relations* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_relations_predict(
        const deepnlp_model* model, deepnlp_mentions mentions, deepnlp_workspace* workspace,
        deepnlp_prediction* result)

    ctypedef struct deepnlp_scene:
        deepnlp_rows features
        const int32_t* edges
        size_t edge_count
        const deepnlp_text* labels

    ctypedef struct deepnlp_scenes:
        const deepnlp_scene* scenes
        size_t count

    ctypedef struct deepnlp_scene_parse:
        const deepnlp_text* labels
        const float* probabilities
        const int32_t* merges

    deepnlp_status deepnlp_scenes_fit(
        const deepnlp_scenes* data, const deepnlp_options* options,
        const deepnlp_scenes* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_scenes_parse(
        const deepnlp_model* model, deepnlp_scene scene, deepnlp_workspace* workspace,
        deepnlp_scene_parse* result)

    # TextClassifier

    ctypedef struct deepnlp_scored_label:
        deepnlp_text label
        float probability

    ctypedef struct deepnlp_evidence:
        deepnlp_text word
        float weight
        size_t start, end

    ctypedef struct deepnlp_text_data:
        pass

    deepnlp_status deepnlp_text_data_new(deepnlp_text_data** data)
    deepnlp_status deepnlp_text_data_add_text(
        deepnlp_text_data* data, deepnlp_text text, const deepnlp_weighted_label* labels,
        size_t count, double weight)
    deepnlp_status deepnlp_text_data_add_tokens(
        deepnlp_text_data* data, const deepnlp_text* words, size_t word_count,
        const deepnlp_weighted_label* labels, size_t count, double weight)
    void deepnlp_text_data_free(deepnlp_text_data* data)
    deepnlp_status deepnlp_classifier_fit(
        const deepnlp_text_data* data, const deepnlp_options* options,
        const deepnlp_text_data* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_classifier_predict_proba(
        const deepnlp_model* model, deepnlp_text text, deepnlp_workspace* workspace,
        const float** probabilities)
    deepnlp_status deepnlp_classifier_predict_proba_tokens(
        const deepnlp_model* model, const deepnlp_text* words, size_t count,
        deepnlp_workspace* workspace, const float** probabilities)
    deepnlp_status deepnlp_classifier_predict_top(
        const deepnlp_model* model, deepnlp_text text, size_t k, deepnlp_workspace* workspace,
        const deepnlp_scored_label** labels, size_t* count)
    deepnlp_status deepnlp_classifier_explain(
        const deepnlp_model* model, deepnlp_text text, const deepnlp_text* label,
        deepnlp_workspace* workspace, const deepnlp_evidence** words, size_t* count)

    ctypedef struct deepnlp_corpus

    ctypedef struct deepnlp_word_use:
        deepnlp_text before, word, after

    deepnlp_status deepnlp_corpus_new(const char* tokenizer, deepnlp_corpus** corpus)
    deepnlp_status deepnlp_corpus_add_text(deepnlp_corpus* corpus, deepnlp_text text)
    deepnlp_status deepnlp_corpus_add_tokens(
        deepnlp_corpus* corpus, const deepnlp_text* words, size_t count)
    void deepnlp_corpus_free(deepnlp_corpus* corpus)
    deepnlp_status deepnlp_vectors_fit(
        const deepnlp_corpus* corpus, const deepnlp_options* options,
        const deepnlp_corpus* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_senses_fit(
        const deepnlp_corpus* corpus, const deepnlp_options* options,
        const deepnlp_corpus* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_options_set_vectors_from(
        deepnlp_options* options, const deepnlp_model* model)
    deepnlp_status deepnlp_vectors_look_up(
        const deepnlp_model* model, deepnlp_text word, deepnlp_workspace* workspace,
        const float** vector, size_t* dim)
    deepnlp_status deepnlp_vectors_transform(
        const deepnlp_model* model, deepnlp_text text, deepnlp_workspace* workspace,
        const float** vector, size_t* dim)
    deepnlp_status deepnlp_senses_probabilities(
        const deepnlp_model* model, deepnlp_word_use use, deepnlp_workspace* workspace,
        const float** probabilities, size_t* count)
    deepnlp_status deepnlp_senses_similarity(
        const deepnlp_model* model, deepnlp_word_use first, deepnlp_word_use second,
        deepnlp_workspace* workspace, float* similarity)

    ctypedef struct deepnlp_scorer

    deepnlp_status deepnlp_lm_fit(
        const deepnlp_corpus* corpus, const deepnlp_options* options,
        const deepnlp_corpus* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_ngram_fit(
        const deepnlp_corpus* corpus, const deepnlp_options* options, deepnlp_model** model)
    deepnlp_status deepnlp_ngram_read_arpa(const char* path, deepnlp_model** model)
    deepnlp_status deepnlp_ngram_write_arpa(const deepnlp_model* model, const char* path)
    deepnlp_status deepnlp_interpolated_fit(
        const deepnlp_model* const* parts, size_t count, const deepnlp_corpus* held_out,
        deepnlp_model** model)
    deepnlp_status deepnlp_lm_log_probabilities(
        const deepnlp_model* model, deepnlp_text text, deepnlp_workspace* workspace,
        const float** scores, size_t* count)
    deepnlp_status deepnlp_scorer_new(
        const deepnlp_model* model, deepnlp_scorer** scorer, size_t* state_size)
    void deepnlp_scorer_free(deepnlp_scorer* scorer)
    deepnlp_status deepnlp_scorer_word(const deepnlp_scorer* scorer, deepnlp_text word, int32_t* id)
    deepnlp_status deepnlp_scorer_begin(deepnlp_scorer* scorer, void* state)
    deepnlp_status deepnlp_scorer_advance(
        deepnlp_scorer* scorer, const void* state, int32_t word, void* next, float* log_probability)
    deepnlp_status deepnlp_scorer_probabilities(
        deepnlp_scorer* scorer, const void* state, const float** probabilities)

    ctypedef struct deepnlp_triple:
        deepnlp_text head, relation, tail
    ctypedef struct deepnlp_triples:
        const deepnlp_triple* triples
        size_t count
    ctypedef struct deepnlp_scored_name:
        deepnlp_text name
        float score

    deepnlp_status deepnlp_kb_fit(
        const deepnlp_triples* data, const deepnlp_options* options,
        const deepnlp_triples* validation, const deepnlp_model* earlier, deepnlp_model** model)
    deepnlp_status deepnlp_kb_energy(
        const deepnlp_model* model, deepnlp_triple triple, float* energy)
    deepnlp_status deepnlp_kb_complete(
        const deepnlp_model* model, deepnlp_triple query, int new_only, deepnlp_scored_name* names,
        size_t* count)
    deepnlp_status deepnlp_kb_nearest(
        const deepnlp_model* model, deepnlp_text entity, deepnlp_scored_name* names, size_t* count)

    ctypedef struct deepnlp_meaning:
        deepnlp_text word
        size_t position
        deepnlp_text key, synset
        float probability
    ctypedef struct deepnlp_clause:
        deepnlp_meaning subject, verb, object

    deepnlp_status deepnlp_semantics_parse(
        const deepnlp_model* model, deepnlp_text text, deepnlp_workspace* workspace,
        const deepnlp_clause** clauses, size_t* count)
    deepnlp_status deepnlp_semantics_answer(
        const deepnlp_model* model, deepnlp_triple question, deepnlp_scored_name* names,
        size_t* count)
