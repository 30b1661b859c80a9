/* tag MODEL: tags each line of standard input. */
#define _POSIX_C_SOURCE 200809L

#include <deepnlp/deepnlp.h>
#include <stdio.h>
#include <stdlib.h>

static void print_tokens(const deepnlp_document* document) {
  for (size_t i = 0; i < document->token_count; ++i) {
    const deepnlp_annotation* token = &document->tokens[i];
    printf("%s%.*s/%.*s", i > 0 ? " " : "", (int)token->text.size, token->text.data,
           (int)token->label.size, token->label.data);
  }
  putchar('\n');
}

int main(int argc, char** argv) {
  if (argc != 2) {
    fputs("usage: tag MODEL < TEXT\n", stderr);
    return 2;
  }
  deepnlp_model* model = NULL;
  deepnlp_workspace* workspace = NULL;
  deepnlp_status status = deepnlp_load(argv[1], &model);
  if (status == DEEPNLP_OK) status = deepnlp_workspace_new(&workspace);

  char* line = NULL;
  size_t capacity = 0;
  ssize_t size = 0;
  while (status == DEEPNLP_OK && (size = getline(&line, &capacity, stdin)) >= 0) {
    const deepnlp_text text = {line, (size_t)size};
    const deepnlp_document* document = NULL;
    status = deepnlp_tagger_annotate(model, text, workspace, &document);
    if (status == DEEPNLP_OK) print_tokens(document);
  }
  if (status != DEEPNLP_OK) fprintf(stderr, "%s\n", deepnlp_last_error());

  free(line);
  deepnlp_workspace_free(workspace);
  deepnlp_model_free(model);
  return status != DEEPNLP_OK;
}
