// Parses bash for the supervisor, so that text which crashes tree-sitter ends only this process.
//
// usage: plinth-parser TREE_SITTER_LIBRARY GRAMMAR_LIBRARY TIMEOUT_MICROSECONDS
//
// It writes one byte when it is ready. Then it reads scripts, each after its length, and answers
// each with an outcome byte. Unless the parse timed out, the nodes follow in preorder, and then a
// depth of -1. A node is its depth, type, field, start and end. Numbers are 32 bits and big-endian,
// and a text follows its length in 16 bits.
#include <arpa/inet.h>
#include <dlfcn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TIMED_OUT, PARSED, FAULTY };
enum { MAX_SECONDS = 30, MAX_MEMORY_BYTES = 1 << 30 };

struct node {
  uint32_t context[4];
  const void *id, *tree;
};

// Opaque, and larger than any version of the real one.
struct cursor {
  void *words[8];
};

static void *(*tree_sitter_bash)(void);
static void *(*ts_parser_new)(void);
static bool (*ts_parser_set_language)(void *, void *);
static void (*ts_parser_set_timeout_micros)(void *, uint64_t);
static void *(*ts_parser_parse_string)(void *, void *, const char *, uint32_t);
static void (*ts_parser_reset)(void *);
static void (*ts_tree_delete)(void *);
static struct node (*ts_tree_root_node)(void *);
static bool (*ts_node_has_error)(struct node);
static const char *(*ts_node_type)(struct node);
static uint32_t (*ts_node_start_byte)(struct node);
static uint32_t (*ts_node_end_byte)(struct node);
static struct cursor (*ts_tree_cursor_new)(struct node);
static void (*ts_tree_cursor_delete)(struct cursor *);
static struct node (*ts_tree_cursor_current_node)(struct cursor *);
static const char *(*ts_tree_cursor_current_field_name)(struct cursor *);
static bool (*ts_tree_cursor_goto_first_child)(struct cursor *);
static bool (*ts_tree_cursor_goto_next_sibling)(struct cursor *);
static bool (*ts_tree_cursor_goto_parent)(struct cursor *);

#define FIND(library, name) ((name = dlsym(library, #name)) != NULL)

static bool load(const char *core_path, const char *grammar_path) {
  void *core = dlopen(core_path, RTLD_NOW);
  void *grammar = dlopen(grammar_path, RTLD_NOW);
  return core && grammar && FIND(grammar, tree_sitter_bash) && FIND(core, ts_parser_new) &&
         FIND(core, ts_parser_set_language) && FIND(core, ts_parser_set_timeout_micros) &&
         FIND(core, ts_parser_parse_string) && FIND(core, ts_parser_reset) &&
         FIND(core, ts_tree_delete) && FIND(core, ts_tree_root_node) &&
         FIND(core, ts_node_has_error) && FIND(core, ts_node_type) &&
         FIND(core, ts_node_start_byte) && FIND(core, ts_node_end_byte) &&
         FIND(core, ts_tree_cursor_new) && FIND(core, ts_tree_cursor_delete) &&
         FIND(core, ts_tree_cursor_current_node) && FIND(core, ts_tree_cursor_current_field_name) &&
         FIND(core, ts_tree_cursor_goto_first_child) &&
         FIND(core, ts_tree_cursor_goto_next_sibling) && FIND(core, ts_tree_cursor_goto_parent);
}

static void put_number(uint32_t number) {
  uint32_t bytes = htonl(number);
  fwrite(&bytes, sizeof bytes, 1, stdout);
}

static void put_text(const char *text) {
  size_t length = text ? strlen(text) : 0;
  uint16_t bytes = htons((uint16_t)length);
  fwrite(&bytes, sizeof bytes, 1, stdout);
  if (text) fputs(text, stdout);
}

static void put_nodes(struct node root) {
  struct cursor cursor = ts_tree_cursor_new(root);
  for (int depth = 0; depth >= 0;) {
    struct node node = ts_tree_cursor_current_node(&cursor);
    put_number(depth);
    put_text(ts_node_type(node));
    put_text(ts_tree_cursor_current_field_name(&cursor));
    put_number(ts_node_start_byte(node));
    put_number(ts_node_end_byte(node));
    if (ts_tree_cursor_goto_first_child(&cursor)) {
      depth++;
      continue;
    }
    while (depth >= 0 && !ts_tree_cursor_goto_next_sibling(&cursor)) {
      ts_tree_cursor_goto_parent(&cursor);
      depth--;
    }
  }
  put_number(-1);
  ts_tree_cursor_delete(&cursor);
}

static void answer(void *parser, const char *script, uint32_t length) {
  void *tree = ts_parser_parse_string(parser, NULL, script, length);
  if (tree == NULL) {
    ts_parser_reset(parser);
    putchar(TIMED_OUT);
    return;
  }
  struct node root = ts_tree_root_node(tree);
  putchar(ts_node_has_error(root) ? FAULTY : PARSED);
  put_nodes(root);
  ts_tree_delete(tree);
}

int main(int argc, char **argv) {
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  setrlimit(RLIMIT_AS, &(struct rlimit){MAX_MEMORY_BYTES, MAX_MEMORY_BYTES});
  if (argc != 4 || !load(argv[1], argv[2])) return EXIT_FAILURE;
  void *parser = ts_parser_new();
  if (!ts_parser_set_language(parser, tree_sitter_bash())) return EXIT_FAILURE;
  ts_parser_set_timeout_micros(parser, strtoull(argv[3], NULL, 10));
  putchar(PARSED);

  uint32_t length;
  while (fflush(stdout) == 0 && fread(&length, sizeof length, 1, stdin) == 1) {
    length = ntohl(length);
    char *script = malloc((size_t)length + 1);
    if (script == NULL || fread(script, 1, length, stdin) != length) return EXIT_FAILURE;
    // The parser's own timeout does not reach a loop in the grammar's scanner.
    alarm(MAX_SECONDS);
    answer(parser, script, length);
    alarm(0);
    free(script);
  }
  return EXIT_SUCCESS;
}
