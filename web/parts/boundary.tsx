import { CircleAlert } from "lucide-react";
import { Component, type ReactNode, Suspense } from "react";
import { Empty, Loading } from "./feedback.tsx";

/** Keeps a fault in one view, or a script that an upgrade has replaced, from leaving a blank page. */
export class Boundary extends Component<{ children: ReactNode }, { error?: Error }> {
  override state: { error?: Error } = {};

  static getDerivedStateFromError(error: Error): { error: Error } {
    return { error };
  }

  override render(): ReactNode {
    if (this.state.error === undefined) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return (
      <Empty icon={CircleAlert} title="This view could not be shown">
        <p role="alert">{this.state.error.message}</p>
        <button type="button" className="button" onClick={() => location.reload()}>
          Reload
        </button>
      </Empty>
    );
  }
}
