// outer_sandbox RESTRICTION[,RESTRICTION...] PROGRAM ARG...
// Runs a program the way a restricted host would, with real seccomp filters:
//   userns    no user namespaces
//   docker    what Docker's default profile refuses of the calls that Plinth might use
//   landlock  a kernel without Landlock
//   old       a kernel before 5.19, which lacks the newer seccomp flags
//   listener  an ancestor holds the one seccomp listener, as WSL2's mirrored networking does
//   peek      no process may read another's memory
// or the way a host would that has run short of something:
//   mount-memory, clone-quota
#define _GNU_SOURCE
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { WHATEVER_THE_ARGUMENTS = 0, WAIT_KILLABLE_RECV = 1 << 5 };

static void install(long call, int argument, unsigned bits, unsigned action, unsigned flags) {
  struct sock_filter code[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 3),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, args) + 8 * argument),
      BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, bits, 0, bits != WHATEVER_THE_ARGUMENTS),
      BPF_STMT(BPF_RET | BPF_K, action),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  struct sock_fprog program = {sizeof code / sizeof *code, code};
  if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags, &program) < 0) {
    perror("seccomp");
    _exit(99);
  }
}

static void refuse(long call, int error) {
  install(call, 0, WHATEVER_THE_ARGUMENTS, SECCOMP_RET_ERRNO | error, 0);
}

static void refuse_user_namespaces(void) {
  install(SYS_clone, 0, CLONE_NEWUSER, SECCOMP_RET_ERRNO | EPERM, 0);
  install(SYS_unshare, 0, CLONE_NEWUSER, SECCOMP_RET_ERRNO | EPERM, 0);
  refuse(SYS_clone3, ENOSYS);
}

static void refuse_as_docker(void) {
  const long calls[] = {SYS_unshare,     SYS_setns,          SYS_mount,          SYS_umount2,
                        SYS_pivot_root,  SYS_open_tree,      SYS_move_mount,     SYS_mount_setattr,
                        SYS_pidfd_getfd, SYS_kcmp,           SYS_io_uring_setup, SYS_keyctl,
                        SYS_bpf,         SYS_perf_event_open};
  refuse_user_namespaces();
  for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) refuse(calls[i], EPERM);
}

int main(int argc, char **argv) {
  if (argc < 3 || prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0) return 99;
  if (strstr(argv[1], "userns")) refuse_user_namespaces();
  if (strstr(argv[1], "docker")) refuse_as_docker();
  if (strstr(argv[1], "landlock")) refuse(SYS_landlock_create_ruleset, ENOSYS);
  if (strstr(argv[1], "peek")) refuse(SYS_process_vm_readv, EPERM);
  if (strstr(argv[1], "mount-memory")) refuse(SYS_mount, ENOMEM);
  if (strstr(argv[1], "clone-quota")) {
    install(SYS_clone, 0, CLONE_NEWUSER, SECCOMP_RET_ERRNO | ENOSPC, 0);
    install(SYS_unshare, 0, CLONE_NEWUSER, SECCOMP_RET_ERRNO | ENOSPC, 0);
  }
  if (strstr(argv[1], "old"))
    install(SYS_seccomp, 1, WAIT_KILLABLE_RECV, SECCOMP_RET_ERRNO | EINVAL, 0);
  if (strstr(argv[1], "listener")) {
    install(SYS_acct, 0, WHATEVER_THE_ARGUMENTS, SECCOMP_RET_USER_NOTIF,
            SECCOMP_FILTER_FLAG_NEW_LISTENER);
  }
  // The listener counts only while someone has it open, so this process stays.
  if (fork() == 0) {
    execvp(argv[2], argv + 2);
    _exit(127);
  }
  int status;
  wait(&status);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
