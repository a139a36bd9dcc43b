import styled from "styled-components";

const Frame = styled.div`
  padding: 12px 16px;
  border-left: 4px solid #1455a3;
  background: #f1f5fb;
`;

const Detail = styled.p`
  margin: 4px 0 0;
  font-size: 0.875rem;
  color: #55606e;
`;

export default function Notice({ title, children }: { title: string; children: React.ReactNode }) {
  return (
    <Frame>
      <strong>{title}</strong>
      <Detail>{children}</Detail>
    </Frame>
  );
}
