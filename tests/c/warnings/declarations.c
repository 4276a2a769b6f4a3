// RUN: %diagnoses -Wall -Wextra -Wshadow -Wvla -Wstrict-prototypes

static int never_read; // -Wunused-variable
static const int never_needed = 1; // -Wunused-const-variable
static void never_called(void) {} // -Wunused-function
static int never_defined(void); // -Wundefined-internal
__attribute__((unused)) static int spare;
__attribute__((used)) static void kept(void) {}
__attribute__((constructor)) static void first(void) {}
void release(int *);

int unused(int ignored, [[maybe_unused]] int allowed, int cast) // -Wunused-parameter
{
    int idle; // -Wunused-variable
    int written = 0; // -Wunused-but-set-variable
    typedef int Spare; // -Wunused-local-typedef
    typedef int Needed;
    Needed measured;
    __attribute__((cleanup(release))) int guard = 0;
    (void)cast;
    written = 1;
nowhere: // -Wunused-label
    goto somewhere;
somewhere:
    return never_defined() + sizeof measured;
}

int global;
void in_prototype(int global);
int shadows(int count)
{
    int global = count; // -Wshadow
    int variable[count], fixed[sizeof count]; // -Wvla
    struct { int count; } member = {global};
    for (int count = 0; count < 1; count++) // -Wshadow
        variable[count] = fixed[count] = member.count;
    return *variable + *fixed;
}

int unprototyped(); // -Wstrict-prototypes
static untyped = 1; // -Wimplicit-int
int calls(void) { return undeclared(untyped); } // -Wimplicit-function-declaration
void main(void) {} // -Wmain-return-type
int; // -Wmissing-declarations
struct Ahead;
void hidden(struct Inner *, struct Ahead *); // -Wvisibility
extern int initialized = 1; // -Wextern-initializer
extern const int constant = 1;
int unsized[]; // -Wtentative-definition-array
int sized_later[], sized_later[2];
int too_many[2] = {1, 2, 3}; // -Wexcess-initializers
char too_long[2] = "abc"; // -Wexcess-initializers
char without_terminator[3] = "abc";
__attribute__((unheard_of)) int decorated; // -Wunknown-attributes
__attribute__((__nothrow__, __leaf__)) int hinted(void);
