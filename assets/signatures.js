// The two buttons of the form in components/genes/signatures.py.
window.addEventListener("DOMContentLoaded", () => {
  const typed = (id) => document.getElementById(id).value;

  subtypes.actions.addSignature = () =>
    subtypes.command("add-signature", { name: typed("signature-name"), genes: typed("signature-genes") });

  subtypes.actions.chooseSignatures = () => {
    const chooser = Object.assign(document.createElement("input"), { type: "file" });
    chooser.onchange = () => {
      const [file] = chooser.files;
      const reader = new FileReader();
      reader.onload = () => subtypes.command("add-signature-file", { name: file.name, content: reader.result.split(",")[1] || "" });
      reader.readAsDataURL(file);
    };
    chooser.click();
  };
});
