package dev.plinth.supervisor.features.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.network.CredentialEntry;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.network.HostPattern;
import dev.plinth.profiles.rules.Rule;
import dev.plinth.supervisor.approval.Answer;
import dev.plinth.supervisor.approval.Question;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.network.credentials.Credential;
import dev.plinth.supervisor.features.network.credentials.ResponseMask;
import dev.plinth.supervisor.features.network.credentials.SavedLogin;
import dev.plinth.supervisor.features.network.credentials.SessionCredentials;
import dev.plinth.supervisor.features.network.credentials.SessionTrust;
import dev.plinth.supervisor.features.network.credentials.VariableCredential;
import dev.plinth.supervisor.features.network.proxy.Inspection;
import dev.plinth.supervisor.features.network.proxy.ProxyDenied;
import dev.plinth.supervisor.features.network.proxy.RequestEffects;
import dev.plinth.supervisor.features.network.proxy.SeenRequest;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import dev.plinth.supervisor.pipeline.Verdict;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides about each request of one call that the proxy sees, and gives it its credential. */
final class CallInspection implements Inspection {
  private static final int MAX_PREVIEW_BYTES = 400;

  private final AdmittedCall call;
  private final SessionNetwork network;
  private final ApprovedChanges approved;
  private final FetchApproval approval;
  private final HostAnswers answers;
  private final List<Credential> credentials;
  private final List<Credential> modelKeys;
  private final List<Rule> rules;
  private final SessionTrust trust;

  private CallInspection(
      AdmittedCall call,
      SessionNetwork network,
      FetchApproval approval,
      List<Credential> credentials,
      List<Credential> modelKeys,
      List<Rule> rules,
      SessionTrust trust) {
    this.call = call;
    this.network = network;
    // Without a broker, nothing keeps one call of a session from another's port.
    boolean open = call.guarantees().tier().equals("mounts");
    approved =
        new ApprovedChanges(
            call,
            path -> network.credentials.isWritable(call, path),
            () -> open && network.hasSeveralCalls());
    this.approval = approval;
    this.credentials = credentials;
    this.modelKeys = modelKeys;
    this.rules = rules;
    this.trust = trust;
    answers = new HostAnswers(url -> approval.judgeFetch(url, call.approvedHosts()));
  }

  /**
   * Gives a command its placeholders, and the session's authority if some request must be seen.
   * Null if none must.
   *
   * @param modelKeys an agent's own, whose requests are its work and so need no approval
   */
  static @Nullable CallInspection of(
      AdmittedCall call,
      SessionNetwork network,
      FetchApproval approval,
      Map<String, String> environment,
      List<Credential> modelKeys) {
    SessionCredentials session = network.credentials;
    List<Credential> credentials =
        new ArrayList<>(session.declared(CredentialEntry.in(call.profile()), call, environment));
    if (call.readOnly()) {
      return null;
    }
    credentials.addAll(modelKeys);
    List<String> hosts = new ArrayList<>(call.profile().hosts());
    hosts.addAll(call.approvedHosts());
    for (SavedLogin login : hosts.isEmpty() ? List.<SavedLogin>of() : session.saved(call)) {
      if (hosts.stream().anyMatch(host -> HostPattern.parse(host).matches(login.host()))) {
        credentials.add(login);
      }
    }
    List<Rule> rules = new ArrayList<>();
    for (Key key : List.of(Key.DENY, Key.ASK, Key.ALLOW)) {
      for (String text : call.profile().texts(key)) {
        if (text.strip().startsWith(Tool.FETCH.label()) && Rule.parse(text).tellsRequestsApart()) {
          rules.add(Rule.parse(text));
        }
      }
    }
    if (credentials.isEmpty() && rules.isEmpty()) {
      return null;
    }
    SessionTrust trust = session.trust(call);
    trust.apply(environment);
    return new CallInspection(call, network, approval, credentials, modelKeys, rules, trust);
  }

  @Override
  public boolean covers(Endpoint target) {
    return rules.stream().anyMatch(rule -> rule.concerns(target))
        || credentials.stream().anyMatch(each -> each.isFor(target));
  }

  /** Every name of a server on this machine, if its requests must be seen under one of them. */
  List<Endpoint> localNames(Endpoint address) {
    Stream<Endpoint> named =
        Stream.concat(
                credentials.stream().flatMap(each -> each.hosts().stream()),
                Endpoint.LOCALHOST.stream().map(host -> new Endpoint(host, address.port())))
            .filter(host -> host.isLocal() && host.port() == address.port())
            .filter(host -> host.address() == null || host.isSameServer(address));
    List<Endpoint> names =
        Stream.concat(
                Stream.of(address),
                Endpoint.LOCALHOST.contains(address.host()) ? named : Stream.empty())
            .distinct()
            .sorted(Comparator.comparing(name -> !covers(name)))
            .toList();
    return covers(names.get(0)) ? names : List.of();
  }

  @Override
  public SessionTrust trust() {
    return trust;
  }

  @Override
  public void report(Denial denial) {
    call.channel().deny(denial);
  }

  @Override
  public void checkServer(SeenRequest request) throws ProxyDenied {
    Endpoint target = request.target();
    // Only Linux shows who listens, so elsewhere a certificate must show it.
    if (target.isLocal()
        && credentials.stream().anyMatch(each -> each.isFor(target))
        && (network.isCommandsOnHost(target.port())
            || !(request.secure() || HostSystem.LINUX.isCurrent()))) {
      Denial denial = NetworkDenials.commandsServer(target);
      report(denial);
      throw new ProxyDenied(denial);
    }
  }

  @Override
  public Cleared clear(SeenRequest request) throws ProxyDenied {
    List<Credential> ofHost =
        credentials.stream().filter(each -> each.isFor(request.target())).toList();
    boolean toModel = ofHost.stream().anyMatch(modelKeys::contains) && !usesOther(request, ofHost);
    Denial denial;
    try {
      // A request without the placeholder could still carry a cookie that the credential earned.
      denial = judge(request, !ofHost.isEmpty() && !toModel && !RequestEffects.onlyReads(request));
      if (denial == null) {
        return new Cleared(authorise(request, ofHost));
      }
    } catch (ProxyDenied refusal) {
      denial = refusal.denial();
    } catch (RuntimeException e) {
      denial = NetworkDenials.undecided(request.target(), e);
    }
    report(denial);
    throw new ProxyDenied(denial);
  }

  /** Whether a credential that is no model's key could go with the request. */
  private boolean usesOther(SeenRequest request, List<Credential> ofHost) {
    return ofHost.stream()
        .filter(each -> !modelKeys.contains(each))
        .anyMatch(each -> !(each instanceof VariableCredential it) || it.isIn(request.headers()));
  }

  private @Nullable Denial judge(SeenRequest request, boolean change) {
    Call fetch = Call.fetch(request.method() + " " + request.url(), call.directory());
    Decision decision = approval.decide(fetch);
    boolean asks =
        change && call.mode() != Mode.YOLO && !isAllowedByRule(request) && !approved.cover(request);
    if (decision.isGrantable()) {
      // Only the host is in question, and one answer serves the whole call.
      Denial denial =
          isApprovedHost(request.target())
              ? null
              : answers.once(
                  request.target(), () -> approval.judgeRequest(fetch, decision, details(request)));
      if (denial != null) {
        return denial;
      }
    } else if (decision.verdict() != Verdict.ALLOW) {
      return approval.judgeRequest(fetch, decision, details(request));
    }
    return asks ? askAboutChange(request) : null;
  }

  private @Nullable Denial askAboutChange(SeenRequest request) {
    String subject = request.method() + " " + request.url();
    String reason = "it " + Effect.MESSAGE.clause();
    Question question = Question.of(Tool.FETCH.label(), subject, reason, Effect.MESSAGE.label());
    Answer answer = call.channel().ask(question.withDetails(details(request))).join();
    return answer.isYes()
        ? null
        : NetworkDenials.change(shown(request), reason + ", and " + answer.whyNot());
  }

  /**
   * Only a rule that names the method allows a change. One for the host says nothing about that.
   */
  private boolean isAllowedByRule(SeenRequest request) {
    String scheme = request.secure() ? "https" : "http";
    return request.hasPlainPath()
        && !RequestEffects.overridesMethod(request)
        && call.profile().texts(Key.ALLOW).stream()
            .map(Rule::parse)
            .filter(Rule::namesChange)
            .anyMatch(
                rule ->
                    rule.matchesRequest(
                        request.method(), scheme, request.target(), request.path()));
  }

  private boolean isApprovedHost(Endpoint target) {
    return call.approvedHosts().stream().anyMatch(host -> HostPattern.parse(host).matches(target));
  }

  private @Nullable ResponseMask authorise(SeenRequest request, List<Credential> ofHost)
      throws ProxyDenied {
    List<String> secrets = new ArrayList<>();
    List<String> used = new ArrayList<>();
    if (request.secure() || request.target().isLocal()) {
      for (Credential credential : ofHost) {
        try {
          if (credential instanceof VariableCredential variable
              && secrets.addAll(variable.swap(request.headers()))) {
            used.add(credential.name());
          }
        } catch (PlinthException e) {
          throw new ProxyDenied(NetworkDenials.noValue(request.target(), credential.name(), e));
        }
      }
      SavedLogin login = SavedLogin.choose(ofHost, request.pathWithoutQuery()).orElse(null);
      if (login != null && used.isEmpty() && !request.headers().contains(login.header())) {
        request.headers().set(login.header(), login.value());
        secrets.add(login.value());
        used.add(login.name());
      }
    }
    approval.recordRequest(record(request.target(), shown(request), used));
    ofHost.forEach(credential -> secrets.addAll(credential.secrets()));
    return ofHost.isEmpty() ? null : new ResponseMask(secrets);
  }

  /** The fields of a request's record in the ledger. */
  static Json record(Endpoint host, String subject, List<String> credentials) {
    return new Json()
        .put("host", host.toString())
        .put("subject", subject)
        .put("credentials", credentials);
  }

  private List<String> details(SeenRequest request) {
    String wantedBy = "wanted by: " + call.subject();
    byte[] body = request.body();
    if (body.length == 0) {
      return List.of(wantedBy);
    }
    String start = new String(body, 0, Math.min(body.length, MAX_PREVIEW_BYTES), UTF_8);
    return List.of(
        wantedBy,
        "it sends %s%d bytes: %s%s"
            .formatted(
                request.whole() ? "" : "over ",
                body.length,
                start,
                body.length > MAX_PREVIEW_BYTES ? "..." : ""));
  }

  /** Without the query, which may hold a signature. */
  private static String shown(SeenRequest request) {
    return request.method() + " " + request.url().split("\\?", 2)[0];
  }
}
