package dev.plinth.supervisor.workspace.authorship;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Nest;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;

/** Where the nest holds a workspace's marks and journals, and how those files hold text. */
public final class WorkspaceData {
  private static final int MAX_TEXT_BYTES = 16 << 20;

  private WorkspaceData() {}

  /** The parent of every workspace's directory. */
  public static Path store(Nest nest) {
    return nest.root().resolve("undo");
  }

  /** It may not exist yet. Its files name absolute paths, so a shared name would mix up nothing. */
  public static Path directory(Nest nest, Path workspace) {
    byte[] name = OsText.encode(OsText.of(workspace));
    CRC32 high = new CRC32();
    CRC32C low = new CRC32C();
    high.update(name);
    low.update(name);
    return store(nest).resolve(HexFormat.of().toHexDigits(high.getValue() << 32 | low.getValue()));
  }

  public static void writeText(DataOutput out, String text) throws IOException {
    byte[] bytes = OsText.encode(text);
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  public static String readText(DataInput in) throws IOException {
    int length = in.readInt();
    if (length < 0 || length > MAX_TEXT_BYTES) {
      throw new IOException("the record is damaged");
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return OsText.decode(bytes);
  }
}
