// The client's life once a supervisor has accepted its request.
#ifndef PLINTH_CONVERSATION_H
#define PLINTH_CONVERSATION_H

// Passes on signals, keys and output until the supervisor gives the exit status, then exits.
// `controlling` is the controlling terminal, or -1.
_Noreturn void converse(int connection, int controlling);

#endif
