/* Classifies a digit on Dovela, then runs a program of its own on the NNU. */
#include "digits.h"
#include "dovela.h"

#define CHIP ((volatile dovela_t *)0x40000000)
#define CONSOLE (*(volatile char *)0x10000000)

static _Alignas(DIGITS_WINDOW_ALIGNMENT) uint8_t window[DIGITS_WINDOW_BYTES] = {
#embed "digits.bin"
};
static const uint8_t picture[] = {
#embed "picture.bin"
};

/* A matrix times a vector on the NNU's rotater. run.py assembles these. */
static const uint8_t job[] = {
#embed "job.bin"
};
static const uint8_t program[] = {
#embed "program.bin"
};
static const uint8_t matrix[] = {
#embed "matrix.bin"
};
static const uint8_t vector[] = {
#embed "vector.bin"
};

static void print(const char *label, const void *bytes, size_t count) {
  while (*label) CONSOLE = *label++;
  for (const uint8_t *next = bytes; count--; next++) {
    CONSOLE = "0123456789abcdef"[*next >> 4];
    CONSOLE = "0123456789abcdef"[*next & 15];
  }
  CONSOLE = '\n';
}

static void expect(int expected, int status) {
  if (status == expected) return;
  print("unexpected status ", &status, sizeof status);
  __builtin_trap();
}

static void classify(void) {
  for (size_t i = 0; i < sizeof picture; i++) window[DIGITS_INPUT0_OFFSET + i] = picture[i];
  expect(DOVELA_STATUS_OK, dovela_run(CHIP, (uintptr_t)window, sizeof window));
  print("scores ", window + DIGITS_OUTPUT0_OFFSET, DIGITS_OUTPUT0_COUNT);
}

/* The chip keeps to the memory that it is granted, and stops when it is told to. */
static void misbehave(void) {
  expect(DOVELA_MISALIGNED, dovela_run(CHIP, (uintptr_t)window + 8, sizeof window));
  expect(DOVELA_STATUS_OUTSIDE_WINDOW, dovela_run(CHIP, (uintptr_t)window, 64));
  expect(DOVELA_STATUS_OK, dovela_start(CHIP, (uintptr_t)window, sizeof window));
  expect(DOVELA_BUSY, dovela_nnu_run(CHIP));
  expect(DOVELA_STATUS_ABORTED, dovela_abort(CHIP));
}

static void multiply(void) {
  int32_t product[sizeof vector];
  expect(0, dovela_nnu_write(CHIP, DOVELA_NNU_PROGRAM, program, sizeof program));
  expect(0, dovela_nnu_write(CHIP, DOVELA_NNU_WEIGHTS, matrix, sizeof matrix));
  expect(0, dovela_nnu_write(CHIP, DOVELA_NNU_DATA, vector, sizeof vector));
  expect(0, dovela_nnu_write(CHIP, DOVELA_NNU_JOB, job, sizeof job));
  expect(0, dovela_nnu_run(CHIP));
  expect(0, dovela_nnu_read(CHIP, DOVELA_NNU_DATA + sizeof vector, product, sizeof product));
  print("product ", product, sizeof product);
}

/* The processor starts here, with its stack pointer set. */
__attribute__((section(".start"))) void start(void) {
  expect(DOVELA_STATUS_OK, dovela_probe(CHIP, DIGITS_SIGNATURE));
  misbehave();
  classify();
  multiply();
  __builtin_trap();
}
