/* The verify example, on a path with letters that no single Windows code page holds. */
#define main example_main
#include "../../c-examples/verify.c"
#undef main

int main(void) {
    char *arguments[] = {"verify", "Mũrang’a-名.db"};
    return example_main(2, arguments);
}
