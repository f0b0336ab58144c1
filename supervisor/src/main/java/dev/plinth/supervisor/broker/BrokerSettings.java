package dev.plinth.supervisor.broker;

/**
 * What the broker must make up for, and what it can rely on.
 *
 * @param sharesHost commands see the host's processes, network, IPC objects and terminals
 * @param takesDescriptors pidfd_getfd works
 * @param mutesDatagrams a UDP socket can be made that is unable to send
 */
public record BrokerSettings(
    boolean sharesHost, int landlockAbi, boolean takesDescriptors, boolean mutesDatagrams) {}
