package dev.hapax.standalone.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.Node;

/**
 * A block of shell commands, and the comments before it, which docs/design/compatibility.md
 * describes.
 */
record Example(String text, List<Mark> marks) {
  private static final Pattern MARK = Pattern.compile("<!-- (not run|first|replace): (\\S.*) -->");
  private static final Pattern BACKGROUND = Pattern.compile("(?m) &(\\h+#.*)?$");

  record Mark(String kind, String text) {}

  static Example of(FencedCodeBlock block) {
    List<Mark> marks = new ArrayList<>();
    for (Node above = block.getPrevious();
        above instanceof HtmlBlock html && html.getLiteral().strip().startsWith("<!--");
        above = above.getPrevious()) {
      Matcher mark = MARK.matcher(html.getLiteral().strip());
      assertThat(mark.matches()).as("%s is a known comment", html.getLiteral()).isTrue();
      marks.addFirst(new Mark(mark.group(1), mark.group(2)));
    }
    return new Example(block.getLiteral().strip(), marks);
  }

  boolean runs() {
    return marked("not run").isEmpty();
  }

  String script() {
    String script = text;
    for (String replacement : marked("replace")) {
      String[] sides = replacement.split(" => ", 2);
      assertThat(script).contains(sides[0]);
      script = script.replace(sides[0], sides[1]);
    }
    Matcher background = BACKGROUND.matcher(script);
    if (background.find()) {
      assertThat(script.substring(background.end()))
          .as("what a reader who pastes this block runs before its service is ready")
          .isEmpty();
      script += "\nawait_service";
    }
    return String.join("\n", marked("first")) + "\n" + script + "\n";
  }

  private List<String> marked(String kind) {
    return marks.stream().filter(it -> it.kind().equals(kind)).map(Mark::text).toList();
  }
}
