// Arranges paths as a tree.
export interface DirectoryNode {
  directories: Map<string, DirectoryNode>;
  /** The full paths of the files directly inside. */
  filePaths: string[];
}

export function buildFileTree(paths: readonly string[]): DirectoryNode {
  const createNode = (): DirectoryNode => ({ directories: new Map(), filePaths: [] });
  const root = createNode();
  for (const path of paths) {
    let node = root;
    for (const name of path.split("/").slice(0, -1)) {
      const child = node.directories.get(name) ?? createNode();
      node.directories.set(name, child);
      node = child;
    }
    node.filePaths.push(path);
  }
  return root;
}
