package dev.plinth.supervisor.sandbox.broker;

/**
 * What the broker must make up for, and what it can rely on.
 *
 * @param sharesHost commands see the host's processes, network, IPC objects and terminals
 * @param waitsKillably only its death takes a caller out of a call that the broker has received
 * @param takesDescriptors pidfd_getfd works
 * @param mutesDatagrams a UDP socket can be made that is unable to send
 * @param wslInterop commands may start Windows programs, which nothing contains
 */
public record BrokerSettings(
    boolean sharesHost,
    int landlockAbi,
    boolean waitsKillably,
    boolean takesDescriptors,
    boolean mutesDatagrams,
    boolean wslInterop) {
  /** Where WSL listens for requests to start a Windows program. */
  public static final String WSL_SOCKETS = "/run/WSL";

  /** Whether the broker sends the datagrams that commands address to each other. */
  public boolean relaysDatagrams() {
    return sharesHost && mutesDatagrams;
  }
}
