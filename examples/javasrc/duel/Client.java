package duel;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** Rock, paper, scissors, with a server for a referee. It was not written to be copied. */
public class Client {
  public int rounds;
  public int lead;

  private final int port;
  private final BlockingQueue<Integer> verdicts = new LinkedBlockingQueue<>();
  private Socket socket;
  private BufferedReader in;
  private PrintWriter out;
  private Thread reader;

  public Client(int port) {
    this.port = port;
  }

  public void connect() throws IOException {
    socket = new Socket(InetAddress.getByName("127.0.0.1"), port);
    in = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.US_ASCII));
    out = new PrintWriter(socket.getOutputStream(), true, StandardCharsets.US_ASCII);
    reader = new Thread(this::listen);
    reader.setDaemon(true);
    reader.start();
  }

  private void listen() {
    try {
      for (String line; (line = in.readLine()) != null; ) {
        verdicts.add(Integer.valueOf(line));
      }
    } catch (IOException closed) {
      // The game is over.
    }
  }

  /** 1 if the first hand wins, -1 if the second does, and 0 for a draw. */
  public int play(int first, int second) throws InterruptedException {
    out.println(first + " " + second);
    Integer verdict = verdicts.poll(30, TimeUnit.SECONDS);
    if (verdict == null) {
      throw new IllegalStateException("the referee does not answer");
    }
    rounds++;
    lead += verdict;
    return verdict;
  }

  public void close() throws IOException {
    socket.close();
  }
}
