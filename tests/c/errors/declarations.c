// RUN: %diagnoses -std=c23
int twice = 1; // note: previous
int twice = 2; // error@5: redefinition of 'twice'
int changes(int); // note: previous
int changes(long); // error: conflicting types for 'changes'
int linkage;
static int linkage; // error: static declaration of 'linkage'
typedef int Same;
typedef int Same;
typedef long Same; // error: 'Same'
struct Tag { int a, a; }; // error: duplicate member 'a'
struct Tag { long b; }; // error: redefinition
union Tag *other; // error: 'Tag'
enum { ONE, ONE }; // error: redefinition
int parameters(int a, int a); // error: redefinition

long float mixed; // error: type
static extern int classes; // error: storage class
void nothing = {}; // error: incomplete type
struct Self { struct Self inner; }; // error: incomplete type
int negative[-1]; // error: negative size
int real[1.5]; // error: integer
int variable[twice]; // error: variable
int functions[2](void); // error: array
int gives_array(void)[2]; // error: return
struct { int wide : 33; } bits; // error: exceeds
struct Bits { float real : 1; int named : 0; }; // error: bit-field & error: must be positive
struct Flexible { int first[], last; }; // error: flexible
_Alignas(3) int odd; // error: power of 2
restrict int not_pointer; // error: restrict
_Atomic(int[2]) atomic_array; // error: _Atomic
static_assert(sizeof(int) == 2, "too wide"); // error: too wide

int not_constant = twice; // error@20: constant
int beyond[2] = {[2] = 1}; // error: bounds
struct Bits unknown = {.absent = 1}; // error: 'absent'
int from_scalar[2] = 1; // error: initializer
constexpr int inexact = 1.5; // error: constexpr & warning: changes value
constexpr int without_value; // error: initializer
enum Byte : unsigned char { TOO_BIG = 256 }; // error: does not fit in 'unsigned char'

void locals(int n)
{
    int n; // error: redefinition of 'n'
    int sized[n] = {1}; // error: cannot be initialized
    static int lasting[n]; // error: variable
    extern int outside = 1; // error: initializer
    thread_local int automatic; // error: thread
    auto undecided; // error: initializer
}
