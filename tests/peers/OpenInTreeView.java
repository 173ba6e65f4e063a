import edu.stanford.genetics.treeview.FileSet;
import edu.stanford.genetics.treeview.HeaderInfo;
import edu.stanford.genetics.treeview.model.KnnModel;
import edu.stanford.genetics.treeview.model.TVModel;
import java.io.File;

/** Loads a .cdt with Java TreeView's own models, and prints as JSON its
 * shape, its last groups or its trees' sizes, and one value. */
public class OpenInTreeView {
    public static void main(String[] args) throws Exception {
        File file = new File(args[0]).getAbsoluteFile();
        FileSet files = new FileSet(file.getName(), file.getParent() + File.separator);
        TVModel model = files.getKgg().isEmpty() ? new TVModel() : new KnnModel();
        model.loadNewNW(files);
        HeaderInfo genes = model.getGeneHeaderInfo(), samples = model.getArrayHeaderInfo();
        Object[] parts = model instanceof KnnModel
            ? new Object[] {genes.getHeader(model.nGene() - 1, "GROUP"), samples.getHeader(model.nExpr() - 1, "GROUP")}
            : new Object[] {model.getGtrHeaderInfo().getNumHeaders(), model.getAtrHeaderInfo().getNumHeaders()};
        System.out.printf("%n[%d, %d, %s, %s, %s]%n", model.nGene(), model.nExpr(), parts[0], parts[1], model.getValue(1, 0));
        System.exit(0);
    }
}
