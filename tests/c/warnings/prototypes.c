// RUN: %diagnoses -Wmissing-prototypes
int alone(void) { return 0; } // -Wmissing-prototypes
int vague();
int vague(int x) { return x; } // -Wmissing-prototypes

int declared(void);
int declared(void) { return 0; }
static int internal(void) { return 0; }
int main(void) { return internal(); }
