// For kernels that take a list of arrays; see operands.hpp.

#define EIGHT(F, n) F(n, 0) F(n, 1) F(n, 2) F(n, 3) F(n, 4) F(n, 5) F(n, 6) F(n, 7)
#define FOR_BUFFERS(F) EIGHT(F, 0) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3)
#define BUFFER_PARAMETER(n, i) __global char *buffer##n##i,
#define LIST_BUFFER(n, i) buffers[8 * n + i] = buffer##n##i;
#define LIST_BUFFERS                  \
  __global char* __local buffers[32]; \
  if (get_local_id(0) == 0) {         \
    FOR_BUFFERS(LIST_BUFFER)          \
  }                                   \
  barrier(CLK_LOCAL_MEM_FENCE)

typedef struct {
  long offset;
  int buffer, flags;
} Operand;

#define CONJUGATED 1
#define NARROW 2  // a vector in single precision, in the program for double
#define STORED 4
#define ADDRESS(operand) (buffers[(operand).buffer] + (operand).offset)
