package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.sandbox.NetworkRules;
import java.io.IOException;

/** The words of each refusal. */
final class NetworkDenials {
  private NetworkDenials() {}

  static Denial readOnly(Denial.Kind kind, String resource) {
    return new Denial(
        kind,
        resource,
        "network.read-only",
        "this call may only read, so it has no network",
        "Run it outside plan mode, and not as a plain read.");
  }

  static Denial hostPort(Endpoint target) {
    return network(
        target,
        "network.port",
        "that port of the host is not granted",
        "Add \"" + target + "\" to network.allow in the profile.");
  }

  static Denial otherCall(Endpoint target) {
    return network(
        target,
        NetworkRules.OTHER_CALL,
        "that way out was opened for another call, and this one has not got its rights",
        "Use the proxy in this call's own $HTTPS_PROXY, or run it where that port is granted.");
  }

  static Denial direct(Endpoint target) {
    return network(
        target,
        "network.direct",
        "a command reaches only the hosts that are allowed, and no entry names that address",
        "Add \""
            + target
            + "\" to network.allow in the profile, or use the name of an allowed host.");
  }

  static Denial unknownName(String name) {
    return new Denial(
        Denial.Kind.NETWORK,
        name,
        "network.dns",
        "only the names of allowed hosts resolve",
        "Add \"" + name + "\" to network.allow in the profile.");
  }

  static Denial change(String request, String reason) {
    return new Denial(
        Denial.Kind.NETWORK,
        request,
        "always.message",
        reason,
        "Send it with a command of its own that the person approves, or have the person add \"fetch("
            + request
            + ")\" to rules.allow.");
  }

  static Denial noValue(Endpoint target, String variable, RuntimeException cause) {
    return network(
        target,
        "network.credential",
        "the credential " + variable + " cannot be used: " + cause.getMessage(),
        "Have the person sign in again, or correct its [[credentials]] entry.");
  }

  static Denial commandsServer(Endpoint target) {
    return network(
        target,
        "network.credential",
        "a command could be the server on that port, and would see the credential",
        "Have the person start that server outside Plinth, with TLS, on a port that no session listens on.");
  }

  static Denial tooManyDestinations(Endpoint target) {
    return network(
        target,
        "network.limit",
        "one command may reach " + Diversions.MAX_DESTINATIONS + " servers without the proxy",
        "Split the work over several commands.");
  }

  static Denial noProxy(Endpoint proxy, IOException cause) {
    return network(
        proxy,
        "network.proxy",
        "Plinth's proxy could not listen there (" + cause.getMessage() + ")",
        "Stop the server in this session that holds that port, and run the command again.");
  }

  static Denial tooManyHosts(Endpoint target) {
    return network(
        target,
        "network.limit",
        "one command may contact " + HostAnswers.MAX_HOSTS + " hosts",
        "Split the work over several commands.");
  }

  static Denial tooManyConnections(int port) {
    return network(
        new Endpoint("127.0.0.1", port),
        "network.limit",
        "Plinth carries " + Acceptor.MAX_CONNECTIONS + " connections at a time on one port",
        "Lower the tool's parallelism.");
  }

  static Denial undecided(Endpoint target, RuntimeException cause) {
    return network(
        target,
        "network.undecided",
        "it could not be judged (" + cause.getMessage() + ")",
        "Run plinth doctor, and try again.");
  }

  static Denial socket(String path) {
    return new Denial(
        Denial.Kind.SOCKET,
        path,
        "network.socket",
        "this session did not make that socket; its server may well be running",
        "Add \""
            + path
            + "\" to network.sockets in the profile, if commands may do whatever that server can.");
  }

  static Denial ownSocket(String path) {
    return new Denial(
        Denial.Kind.SOCKET,
        path,
        "network.supervisor",
        "Plinth's own sockets cannot be granted",
        "Run plinth from outside the command.");
  }

  private static Denial network(Endpoint target, String rule, String reason, String remedy) {
    return new Denial(Denial.Kind.NETWORK, target.toString(), rule, reason, remedy);
  }
}
