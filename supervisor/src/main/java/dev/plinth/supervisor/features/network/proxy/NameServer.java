package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.supervisor.features.network.tcp.Acceptor;
import dev.plinth.supervisor.features.network.tcp.Connection;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.CodecException;
import io.netty.handler.codec.dns.DefaultDnsRawRecord;
import io.netty.handler.codec.dns.DefaultDnsResponse;
import io.netty.handler.codec.dns.DnsQuery;
import io.netty.handler.codec.dns.DnsQuestion;
import io.netty.handler.codec.dns.DnsRecordType;
import io.netty.handler.codec.dns.DnsResponse;
import io.netty.handler.codec.dns.DnsResponseCode;
import io.netty.handler.codec.dns.DnsSection;
import io.netty.handler.codec.dns.TcpDnsQueryDecoder;
import io.netty.handler.codec.dns.TcpDnsResponseEncoder;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ProtocolException;
import org.jspecify.annotations.Nullable;

/** Answers a command's DNS queries, over TCP, from a table. No query goes any further. */
public record NameServer(Names names) implements Acceptor.Handler {
  private static final int SECONDS_TO_LIVE = 60;

  /** The names that exist for a command. */
  public interface Names {
    /** An IPv4 address, or null if the name does not exist. */
    @Nullable InetAddress addressOf(String name);
  }

  @Override
  public void serve(Connection link, Acceptor.Adopter owner) throws IOException {
    CodecChannel client =
        new CodecChannel(link).speak(new TcpDnsQueryDecoder(), new TcpDnsResponseEncoder());
    while (true) {
      DnsQuery query = client.receive(DnsQuery.class, CodecChannel.Step.ALL);
      if (query.count(DnsSection.QUESTION) != 1) {
        throw new ProtocolException("a query needs one question");
      }
      DnsQuestion question = query.recordAt(DnsSection.QUESTION);
      boolean four = question.type().equals(DnsRecordType.A);
      InetAddress address =
          four || question.type().equals(DnsRecordType.AAAA)
              ? names.addressOf(question.name())
              : null;
      DnsResponse response =
          new DefaultDnsResponse(
                  query.id(),
                  query.opCode(),
                  address == null ? DnsResponseCode.NXDOMAIN : DnsResponseCode.NOERROR)
              .setRecursionDesired(query.isRecursionDesired())
              .setRecursionAvailable(true)
              .addRecord(DnsSection.QUESTION, question);
      if (address != null && four) {
        response.addRecord(
            DnsSection.ANSWER,
            new DefaultDnsRawRecord(
                question.name(),
                DnsRecordType.A,
                SECONDS_TO_LIVE,
                Unpooled.wrappedBuffer(address.getAddress())));
      }
      try {
        client.send(response);
      } catch (CodecException e) {
        throw new ProtocolException(e.getMessage());
      }
    }
  }
}
